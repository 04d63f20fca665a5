"""The commands of a switch, run by an ordinary account, since Slurm refuses root nothing."""

import pytest

from slipway.model.command import CommandError, Result
from slipway.schedulers.registry import scheduler_for
from tests.services.waiting import wait_for


@pytest.mark.system
@pytest.mark.parametrize("version", ["slurm", "old_slurm"])
def test_a_user_releases_their_own_hold_and_cancels_only_a_job_that_waits(request, version):
    slurm = request.getfixturevalue(version)
    request.addfinalizer(slurm.cancel_all)
    scheduler = scheduler_for(slurm.cluster)
    if slurm.has_accounting:
        slurm.add_user("daemon")

    def run(command, user="daemon"):
        done = slurm.run(*command.argv, user=user, check=False)
        return Result(done.returncode, done.stdout, done.stderr)

    def submit():
        words = ("--parsable", "-H", "--nice=5", "-o", "/dev/null", "--wrap", "sleep 600")
        return slurm.run("sbatch", *words, user="daemon").stdout.strip()

    started, waiting = submit(), submit()
    scheduler.check_release(run, started)
    assert scheduler.job(run, started).is_held_by_owner and "Nice=5" in slurm.show_job(started)
    with pytest.raises(CommandError):
        scheduler.check_release(lambda command: run(command, "bin"), started)
    scheduler.release(run, started)
    wait_for(lambda: scheduler.job(run, started).state == "running")

    for job_id in (started, waiting):
        scheduler.cancel_waiting(run, job_id)

    assert scheduler.job(run, waiting).ending == "cancelled"
    assert started in slurm.jobs(states="running")
