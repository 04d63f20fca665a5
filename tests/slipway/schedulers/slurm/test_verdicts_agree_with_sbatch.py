import random

import pytest

from slipway.model.diagnostics import has_errors
from slipway.schedulers.registry import scheduler_for
from tests.services.jobs import job_with, run
from tests.services.slurm import running_slurm

NODES = {
    "n1": "CPUs=28 RealMemory=64000 Features=c12,c28 Gres=gpu:a100:2",
    "n2": "CPUs=8 RealMemory=16000 Features=c12,ib",
    "n3": "CPUs=16 RealMemory=32000 Features=ib Gres=gpu:v100:4",
    "n4": "CPUs=16 RealMemory=32000 Features=ib Gres=gpu:v100:4",
}
PARTITIONS = {
    "batch": "Nodes=ALL Default=YES MaxTime=48:00:00",
    "debug": "Nodes=n2,n3 MaxTime=60 MaxNodes=1",
    "wide": "Nodes=n[2-4] MinNodes=2 MaxMemPerNode=20000",
    "closed": "Nodes=n1 State=INACTIVE",
}
# Each option's chance, its well-formed values and its malformed ones.
OPTIONS = {
    "--nodes": (0.5, "1 1 1 2 2 3 5 1-2 2-4", ["", "1.0", "2-1", "two"]),
    "--ntasks": (0.3, "1 2 4 8 20 40 70", ["", "0", "2 "]),
    "--cpus-per-task": (0.4, "1 2 4 8 12 20 29", ["", "2.0", "-1"]),
    "--ntasks-per-node": (0.12, "1 2 4 12 30", ["0"]),
    "--mem": (0.4, "0 512 4G 4GB 12g 24G 50G 65G", ["", "G", "4.5G", "4 G", "4GiB"]),
    "--mem-per-cpu": (0.12, "100M 1G 2G 3G", ["1.5G"]),
    "--time": (0.5, "30 30 59:00 01:00:00 4:00:00 1-0 2-00:00:01 0", ["", "1h", "1:2:3:4"]),
    "--partition": (0.5, "batch batch batch debug debug wide closed debug,batch gone", [""]),
    "--constraint": (0.25, "c12 ib ib c28 c12&ib c28|ib c28&ib (c12|ib)&c28 [c28|ib] zz", ["a b"]),
    "--gres": (0.25, "gpu gpu:0 gpu:1 gpu:3 gpu:5 gpu:a100:2 gpu:v100:1 gpu:k80:1", ["gpu:"]),
    "--gpus": (0.08, "1 2 4 7 11 a100:1", ["1.0"]),
    "--exclude": (0.05, "n1 n[3-4]", ["n1"]),
    "--nodelist": (0.04, "n1 n2 n9", ["n1"]),
    "--mail-type": (0.1, "BEGIN end,fail", ["start"]),
}
ODD_ITEMS = ["--exclusive", "--no-requeue", "-J x", "–exclusive", "--gres gpu:1", "", "user"]


def random_request(chance):
    native = []
    for option, (often, good, bad) in OPTIONS.items():
        if chance.random() < often:
            value = chance.choice(bad if chance.random() < 0.05 else good.split())
            native += [option, value] if chance.random() < 0.5 else [f"{option}={value}"]
    return [*native, chance.choice(ODD_ITEMS)] if chance.random() < 0.12 else native


def compare(slurm, seed, count):
    """Each request, whether sbatch takes it, and what Slipway made of it."""
    scheduler, chance = scheduler_for(slurm.cluster), random.Random(seed)
    inventory = scheduler.inventory(run)
    for _ in range(count):
        native = random_request(chance)
        submission = scheduler.submission(job_with(*native), inventory)
        yield native, scheduler.ask(run, submission.command, "#!/bin/sh\ntrue\n"), submission


def will_run(submission):
    return not has_errors(submission.diagnostics) and submission.verdict.fits is not False


@pytest.fixture(scope="module")
def compared():
    with running_slurm(nodes=NODES, partitions=PARTITIONS) as slurm:
        return list(compare(slurm, seed=2024, count=200))


def test_the_requests_are_a_mix_of_accepted_and_refused(compared):
    assert 50 <= sum(answer.ok for _, answer, _ in compared) <= 150


def test_at_least_98_in_100_verdicts_agree(compared):
    differing = [native for native, answer, ours in compared if answer.ok != will_run(ours)]
    assert len(differing) <= 4, differing


def test_no_accepted_request_is_called_an_error(compared):
    accepted = [(native, ours) for native, answer, ours in compared if answer.ok]
    assert [native for native, ours in accepted if has_errors(ours.diagnostics)] == []
