import pytest

from slipway.model.command import Result
from slipway.schedulers.registry import scheduler_for
from tests.services.jobs import run, staged, submit
from tests.services.slurm import running_slurm

PARTITIONS = {"secret": "Nodes=ALL Default=YES Hidden=YES"}


@pytest.fixture(scope="module")
def private():
    with running_slurm(partitions=PARTITIONS, settings={"PrivateData": "jobs"}) as slurm:
        yield slurm


def run_as_nobody(slurm):
    def run(command):
        done = slurm.run(*command.argv, user="nobody", check=False)
        return Result(done.returncode, done.stdout, done.stderr)

    return run


def test_a_private_job_in_a_hidden_partition_is_left_out_but_never_ended(private, tmp_path):
    scheduler = scheduler_for(private.cluster)
    job_id = submit(scheduler, staged(tmp_path, "true", "--hold"))
    assert [(job.id, job.state) for job in scheduler.jobs(run, ["root"])] == [(job_id, "held")]
    assert scheduler.jobs(run_as_nobody(private), ["root"]) == []


def test_examining_tells_an_account_that_cannot_see_all_jobs_how_to_cure_it(private):
    scheduler = scheduler_for(private.cluster)
    [blind] = scheduler.examine(run_as_nobody(private), "nobody")
    assert not blind.ok
    assert "AdminLevel=Operator" in blind.cure
    findings = scheduler.examine(run, "root", ["c12|opa", "gpu:a100"])
    assert [each.ok for each in findings] == [True, True, False, True]
