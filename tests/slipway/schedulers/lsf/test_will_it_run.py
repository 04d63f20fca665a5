import shlex

import pytest

from slipway.model.cluster import Cluster
from slipway.schedulers.lsf.scheduler import Lsf
from tests.services.jobs import job_with
from tests.slipway.schedulers.lsf.samples import run

LSF = Lsf(Cluster("lsf"))


@pytest.mark.parametrize(
    ("native", "fits", "text"),
    [
        ("", True, "fits 3 of 3 nodes in normal, 1 free now"),
        ("-n 32 -R 'span[hosts=1] select[ib]'", True, "fits 2 of 3 nodes in normal, none free"),
        ("-n 80 -R rusage[mem=60GB]", True, "fits 3 of 3"),
        ("-R 'select[!ib && scratch > 9 && type == any]'", True, "fits 1 of 3"),
        ("-R 'select[hname != c1 && (model == Gold || fpga)]'", True, "fits 1 of 3"),
        ("-R 'select[ib && fpga || defined(x)]'", True, "fits 3 of 3"),
        ("-q 'normal gpu' -gpu num=2:gmodel=TeslaV100-32G", True, "in gpu: fits 1 of 1 node"),
        ("-q 'gpu normal' -W 49:00", False, "In normal: normal allows 48 hours"),
        ("-q gpu -W 4:00", False, "gpu allows 1 hour; you asked for 4 hours"),
        ("-W 49:00", False, "normal allows 48 hours"),
        ("-n 97", False, "normal allows 96 cores"),
        ("-q old", False, "old takes no jobs now"),
        ("-q long", False, "there is no queue long"),
        ("-n 40 -R span[hosts=1]", False, "has 40 cores; the most is 32"),
        ("-n 8 -R span[ptile=2]", False, "only 3 nodes in normal could take it; you asked for 4"),
        ("-n 2 -R rusage[mem=200GB]", False, "no node in normal has 200 GB of memory"),
        ("-R select[fpga]", False, "has fpga; there are ib and avx"),
        ("-R select[model==Bronze]", False, "there are Gold and Silver"),
        ("-gpu -", False, "no node in normal has 1 GPU"),
        ("-q gpu -gpu gmodel=A100", False, "has A100 GPUs; there is TeslaV100_SXM2_32GB"),
        ("-R '1*{select[ib]} + 2*{select[avx]}'", None, "does not match"),
    ],
)
def test_a_request_is_held_against_queues_and_hosts(native, fits, text):
    submission = LSF.submission(job_with(*shlex.split(native)), LSF.inventory(run))
    assert submission.verdict.fits is fits
    assert text in submission.verdict.text
    assert [each.severity for each in submission.diagnostics] == ["warning"] * (fits is False)


def test_the_doctor_has_a_cure_for_each_thing_that_is_lacking():
    job = job_with("-R", "select[ib && fpga && ssd]", "-gpu", "gmodel=A100")
    submission = LSF.submission(job, None)
    findings = LSF.examine(run, "portal", LSF.wanted_by(submission.request, submission.command))
    memory, gpu, unset, undefined = (each.cure for each in findings if not each.ok)
    assert "memory_per_core" in memory
    assert "lshosts -gpu" in gpu
    assert unset.startswith("Add fpga")
    assert undefined.startswith("Define ssd")
