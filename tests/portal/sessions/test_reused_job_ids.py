"""A scheduler that has lost its state gives a session's job id to another job."""

from pathlib import Path

import pytest

from portal.sessions import actions, tasks
from portal.sessions.models import Session
from tests.services.slurm import running_slurm
from tests.services.waiting import wait_for

HELD = {"submit.yml.j2": "script: {submit_as_hold: true}"}
PLAIN = ("sbatch", "--parsable", "--chdir=/", "--output=/dev/null", "--wrap=sleep 600")
# The job's command is the last column.
WITHOUT_COMMAND = r""""$real" "$@" | sed -E 's#(.*(_[0-9a-f]{16}_)).+\2$#\1\2#'"""


@pytest.fixture(scope="module")
def slurm(unix_users):
    with running_slurm() as started:
        started.add_user(unix_users.first.name)
        yield started


@pytest.mark.parametrize("whose", ["another user's", "the user's own", "another session's"])
def test_the_job_that_gets_the_id_is_neither_adopted_nor_cancelled(
    launches, slurm, unix_users, whose
):
    slurm.lose_state()
    polled, cancelled, late = sessions = [launches.submit(files=HELD) for _ in range(3)]
    launches.follow(polled, "held")
    slurm.lose_state()
    for _ in sessions:
        if whose == "another session's":
            launches.submit()
        else:
            slurm.run(*PLAIN, user=unix_users.first.name if whose == "another user's" else None)
    ids = [each.job_id for each in sessions]
    wait_for(lambda: sorted(slurm.jobs(states="running")) == ids)

    actions.cancel(cancelled)
    Session.objects.filter(pk=late.pk).update(state="failed", stop_wanted=True)
    tasks.stop("slurm")
    tasks.poll("slurm")

    for each in sessions:
        each.refresh_from_db()
    assert [(each.state, each.hosts, each.stop_wanted) for each in sessions] == [
        ("failed", [], False),
        ("cancelled", [], False),
        ("failed", [], False),
    ]
    assert "now belongs to another job" in polled.reason
    assert "left alone" in cancelled.reason
    assert not launches.programs.calls("scancel")
    assert sorted(slurm.jobs(states="running")) == ids


def test_a_job_whose_session_cannot_be_read_is_unknown_and_not_cancelled(launches, slurm):
    session = launches.follow(launches.submit(), "running")
    launches.programs.replace("squeue", WITHOUT_COMMAND)
    launches.follow(session, "unknown")
    assert "does not show whether it is this session's" in session.reason
    assert not session.can_connect

    actions.cancel(session)
    tasks.stop("slurm")
    assert not launches.programs.calls("scancel")

    launches.programs.replace("squeue", 'exec "$real" "$@"')
    Session.objects.update(stop_tried_at=None)
    launches.follow(session, "cancelled")
    wait_for(lambda: session.job_id in slurm.jobs(states="cancelled"))


def test_another_jobs_record_in_the_accounting_is_not_the_sessions_ending(launches):
    session = launches.submit(files=HELD)
    Session.objects.update(job_id="987654")
    launches.programs.replace("sacct", "echo 'COMPLETED|0:0|sbatch other.sh'")
    assert "another job" in launches.follow(session, "failed").reason


def test_a_copy_that_the_user_submits_by_hand_is_not_followed(launches, slurm):
    session = launches.submit(files=HELD)
    script = str(Path(session.folder, "job_script_content.sh"))
    slurm.run("sbatch", "--output=/dev/null", script)
    Session.objects.update(job_id="987654")
    launches.follow(session, "failed")
    assert not session.hosts
