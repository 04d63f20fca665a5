"""A scheduler cuts a job's run short and starts it again."""

from dataclasses import replace
from pathlib import Path

import pytest

from portal.sessions import states, tasks
from portal.sessions.models import Session
from portal.sessions.worker.outcomes import change_for
from slipway.model.request import Request
from slipway.schedulers.base import JobStatus
from tests.services.slurm import SETTINGS, running_slurm
from tests.services.waiting import wait_for

RUNNING = JobStatus("1", "running", hosts=("n1",))
QUEUED = JobStatus("1", "queued")
WAITS_AGAIN = replace(QUEUED, was_requeued=True)


@pytest.fixture(scope="module")
def slurm():
    """Its own, since its node goes down. It looks for waiting jobs every second."""
    often = f"{SETTINGS['SchedulerParameters']},sched_interval=1"
    with running_slurm(settings={"SchedulerParameters": often, "ReturnToService": "0"}) as started:
        yield started


def in_run(run, status=RUNNING, **more):
    return replace(status, run=run, was_requeued=run != "first", **more)


def requeues_of(session):
    return [event.text for event in session.events.all() if "requeued the job" in event.text]


def see(session, *statuses):
    for status in statuses:
        states.apply([change_for(session, status)])
        session.refresh_from_db()


def start_again(slurm, session):
    """Slurm would wait two minutes, and refuses the credential of a run in the same second."""
    wait_for(lambda: f"{session.job_id} PD" in slurm.jobs("%i %t"))
    slurm.run("scontrol", "update", f"JobId={session.job_id}", "StartTime=now+2")
    wait_for(lambda: Path(session.folder, "output.log").read_text().count("hello") == 2)


def test_the_card_says_that_the_job_was_requeued_and_the_log_keeps_both_runs(
    launches, slurm, client, researcher
):
    client.force_login(researcher)
    session = launches.follow(launches.submit(), "running")
    slurm.run("scontrol", "requeue", session.job_id)
    launches.follow(session, "queued")
    assert not session.can_connect
    assert "Its run on n1 was cut short" in client.get(session.get_absolute_url()).text

    start_again(slurm, session)
    launches.follow(session, "running")
    assert "job_run: 1" in Path(session.folder, "connection.yml").read_text()
    assert requeues_of(session) == [session.notice]


def test_a_job_whose_node_fails_says_so_whether_or_not_it_is_requeued(launches, slurm):
    once = {"submit.yml.j2": "script: {rerunnable: false}"}
    requeued = launches.follow(launches.submit(), "running")
    failed = launches.follow(launches.submit(files=once), "running")
    slurm.run("scontrol", "update", "NodeName=n1", "State=DOWN", "Reason=test")
    try:
        assert "node failed" in launches.follow(failed, "failed").reason
        assert "Its run on n1 was cut short" in launches.follow(requeued, "queued").notice
    finally:
        slurm.run("scontrol", "update", "NodeName=n1", "State=RESUME")
    assert not failed.notice


@pytest.mark.parametrize(
    ("statuses", "count"),
    [
        pytest.param([in_run("first"), in_run("2")], 1, id="between two polls"),
        pytest.param([in_run("2"), in_run("2")], 1, id="before the first poll"),
        pytest.param([in_run("first"), in_run("2"), in_run("3")], 2, id="twice"),
        pytest.param(
            [in_run("first"), in_run("2"), in_run("2", QUEUED), in_run("2")], 1, id="Slurm's order"
        ),
        pytest.param(
            [in_run("first"), WAITS_AGAIN, WAITS_AGAIN, in_run("2"), WAITS_AGAIN, in_run("3")],
            2,
            id="no run is named while it waits",
        ),
        pytest.param([RUNNING, QUEUED, QUEUED, RUNNING], 1, id="no run is ever named"),
        pytest.param([RUNNING, replace(RUNNING, hosts=("n2",))], 1, id="only its node changes"),
        pytest.param([in_run("first"), in_run("2", state="ended")], 1, id="it has ended since"),
        pytest.param([RUNNING, replace(RUNNING, state="held"), RUNNING], 0, id="suspended"),
        pytest.param([in_run("first"), JobStatus("1", "unknown"), in_run("first")], 0, id="unseen"),
        pytest.param([in_run("first"), QUEUED], 0, id="an array's next member waits"),
    ],
)
def test_each_requeue_is_in_the_history_once(launches, statuses, count):
    session = launches.launch()
    see(session, QUEUED, *statuses)
    assert (len(requeues_of(session)), bool(session.notice)) == (count, count > 0)


def test_a_requeued_job_is_queued_and_holds_nothing_while_its_last_run_ends(launches):
    session = launches.launch()
    given = Request(cores=2)
    see(session, in_run("first", given=given), *[in_run("2", given=given, is_ending=True)] * 2)
    assert (session.state, session.hosts, session.resources) == ("queued", [], "")


@pytest.mark.parametrize(
    "left",
    [
        {"connection.yml": "host: n1\njob_run: first\n"},
        {"connection.yml": "host: n1\n", "job_ended": "143\n"},
    ],
)
def test_connect_waits_for_the_new_run_to_be_ready(launches, left):
    session = launches.launch()
    folder = Path(session.folder)
    folder.mkdir(parents=True)
    see(session, in_run("first"))
    Session.objects.update(state="running", ready_at=session.started_at)
    session.refresh_from_db()
    for name, text in left.items():
        (folder / name).write_text(text)

    see(session, in_run("2"))
    tasks.watch(session.cluster)
    session.refresh_from_db()
    assert (session.state, session.can_connect) == ("starting", False)

    (folder / "job_ended").unlink(missing_ok=True)
    (folder / "connection.yml").write_text("host: n1\njob_run: 2\n")
    tasks.watch(session.cluster)
    session.refresh_from_db()
    assert session.is_running
