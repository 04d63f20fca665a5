from pathlib import Path

import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, NoAnswer
from slipway.model.job import Resources
from slipway.model.request import Request
from slipway.schedulers.registry import scheduler_for
from tests.services.jobs import job_with, run, staged, status_once, submit


@pytest.fixture
def scheduler(slurm):
    yield scheduler_for(slurm.cluster)
    slurm.cancel_all()


def test_a_running_job_tells_its_session_node_and_resources_until_cancelled(scheduler, tmp_path):
    wanted = Resources(nodes=1, cores=4, memory_mb=2048, gpus=1, gpu_type="a100", features=("c12",))
    job = staged(tmp_path, "sleep 600", wall_time=3600, resources=wanted, args=("a\nb|c",))
    job_id = submit(scheduler, job)
    running = status_once(scheduler, job_id, "running")
    assert (running.session_id, running.hosts) == (job.session_id, ("n1",))
    assert running.given == Request(1, 4, 2048, 1, "a100", seconds=3600, queue="batch")
    assert 0 < running.seconds_left <= 3600
    assert job.session_id in {each.session_id for each in scheduler.jobs(run, ["root"])}

    scheduler.cancel(run, job_id)
    assert status_once(scheduler, job_id, "ended").ending == "cancelled"
    scheduler.cancel(run, job_id)


def test_a_failed_job_gives_its_exit_code_and_odd_variables_reach_it(scheduler, tmp_path):
    value = "a,b \"c\" 'd'\n$HOME=é"
    job = staged(tmp_path, 'printf %s "$ODD"; exit 3', job_environment={"ODD": value})
    ended = status_once(scheduler, submit(scheduler, job), "ended")
    assert (ended.ending, ended.exit_code) == ("failed", 3)
    assert Path(job.folder, "output.log").read_text() == value


@pytest.mark.parametrize(
    ("native", "state", "reason"),
    [("--hold", "held", "on hold"), ("--begin=now+1hour", "queued", "start time")],
)
def test_a_waiting_job_says_why(scheduler, tmp_path, native, state, reason):
    job_id = submit(scheduler, staged(tmp_path, "true", native))
    assert reason in status_once(scheduler, job_id, state).reason


def test_an_array_is_one_job(scheduler, tmp_path):
    job = staged(tmp_path, "sleep 600", job_array_request="1-3%1")
    job_id = submit(scheduler, job)
    status_once(scheduler, job_id, "running")
    listed = [each for each in scheduler.jobs(run, ["root"]) if each.session_id == job.session_id]
    assert [(each.id, each.state) for each in listed] == [(job_id, "running")]


def test_a_refusal_comes_in_slurms_words(scheduler, tmp_path):
    with pytest.raises(CommandError, match="invalid partition specified: nowhere") as raised:
        submit(scheduler, staged(tmp_path, "true", queue_name="nowhere"))
    assert not isinstance(raised.value, NoAnswer)


def test_a_job_that_slurm_never_had_is_none(scheduler):
    assert scheduler.job(run, "987654") is None


def test_asking_queues_nothing_and_needs_no_session_folder(scheduler, slurm):
    def ask(*native):
        command = scheduler.submission(job_with(*native, args=("x",)), None).command
        return scheduler.ask(run, command, "#!/bin/bash\ntrue\n")

    before = slurm.jobs()
    accepted, refused = ask("-c", "2"), ask("-p", "debug", "-t", "120")
    assert accepted.ok
    assert "on n1" in accepted.text
    assert not refused.ok
    assert "time limit" in refused.text
    assert set(slurm.jobs()) <= set(before)


def test_a_missing_sbatch_is_named(tmp_path):
    cluster = Cluster("c", {"job": {"adapter": "slurm", "bin": str(tmp_path)}})
    with pytest.raises(CommandError, match="sbatch was not found"):
        submit(scheduler_for(cluster), staged(tmp_path, "true"))


def test_a_silent_controller_leaves_a_submission_in_doubt_and_no_job_ended(start_slurm, tmp_path):
    slurm = start_slurm(settings={"MessageTimeout": "2"})
    scheduler = scheduler_for(slurm.cluster)
    with slurm.stalled():
        with pytest.raises(NoAnswer):
            submit(scheduler, staged(tmp_path, "true", "--hold"))
        with pytest.raises(CommandError):
            scheduler.jobs(run, ["root"])
    with slurm.stopped(), pytest.raises(CommandError, match="Unable to contact"):
        scheduler.job(run, "1")
