import threading
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from portal.core.threads import run_unless_busy
from portal.sessions import states, tasks
from portal.sessions.models import Session
from portal.sessions.states import Change
from tests.services.waiting import wait_for

DOWN = "echo 'slurm_load_jobs error: Unable to contact slurm controller' >&2; exit 1"
HELD = {"submit.yml.j2": "script: {submit_as_hold: true}"}


def test_a_session_is_running_once_connection_yml_appears_with_no_scheduler_call(launches):
    session = launches.submit()
    wait_for(lambda: tasks.poll("slurm") or Session.objects.get().state == "starting")
    wait_for(Path(session.folder, "connection.yml").exists)
    calls = launches.programs.calls()

    tasks.watch("slurm")

    session.refresh_from_db()
    assert (session.state, session.hosts) == ("running", ["n1"])
    assert 3000 < session.seconds_left <= 3600
    assert "1 core" in session.resources
    assert "password" not in session.connection
    assert launches.programs.calls() == calls


def test_a_held_job_says_why_it_waits(launches):
    assert "held" in launches.follow(launches.submit(files=HELD), "held").reason.lower()


@pytest.mark.parametrize(
    ("ending", "state", "reason"),
    [("true", "completed", "finished"), ("exit 3", "failed", "exit code 3")],
)
def test_an_ended_job_says_why_with_the_end_of_its_log(launches, ending, state, reason):
    session = launches.follow(launches.submit(ending=ending), state)
    assert reason in session.reason
    assert "hello" in session.end_of_log


def test_a_failed_call_means_unknown_until_the_scheduler_is_back(launches):
    session = launches.follow(launches.submit(), "running")
    launches.programs.replace("squeue", DOWN)
    assert "Unable to contact" in launches.follow(session, "unknown").reason

    launches.programs.replace("squeue", 'exec "$real" "$@"')
    launches.follow(session, "running")
    assert not session.events.filter(state="completed")


def test_a_missing_job_is_unknown_until_its_end_marker_confirms_it(launches):
    session = launches.submit(files=HELD)
    launches.programs.replace(
        "squeue", f'[[ "$*" == *--user* || "$*" == *-u\\ * ]] && exit; {DOWN}'
    )
    for name in ("scontrol", "sacct"):
        launches.programs.replace(name, DOWN)
    launches.follow(session, "unknown")

    Path(session.folder, "job_ended").write_text("7\n")
    assert "exit code 7" in launches.follow(session, "failed").reason


def test_a_job_that_the_scheduler_has_forgotten_is_not_called_completed(launches):
    session = launches.submit(files=HELD)
    launches.programs.replace("squeue", "exit 0")
    assert "no longer knows" in launches.follow(session, "failed").reason


def test_a_poll_costs_one_call_and_the_same_queries_for_any_number_of_users(launches, make_user):
    def cost():
        Session.objects.update(state="queued")
        before = len(launches.programs.calls())
        with CaptureQueriesContext(connection) as queries:
            tasks.poll("slurm")
        assert not Session.objects.exclude(state="held")
        return len(launches.programs.calls()) - before, len(queries)

    launches.submit(files=HELD)
    few = cost()
    for number in range(5):
        launches.submit(make_user(f"student{number}"), files=HELD)
    assert cost() == few
    assert few[0] == 1


def test_an_answer_from_before_the_session_moved_on_is_dropped(launches):
    stale = launches.launch()
    states.apply([Change(Session.objects.get(), "cancelled")])
    assert states.apply([Change(stale, "running")]) == 0
    assert Session.objects.get().state == "cancelled"


def test_ticks_from_any_number_of_workers_send_one_poll_per_interval(
    launches, monkeypatch, settings
):
    settings.SLIPWAY_POLL_SECONDS = settings.SLIPWAY_QUICK_POLL_SECONDS = 3600
    launches.submit(files=HELD)
    sent = []
    monkeypatch.setattr(tasks, "send", lambda task, *ids: sent.append(task))
    for _ in range(3):
        tasks.tick()
    assert sent.count(tasks.poll) == 1


def test_a_hung_cluster_holds_only_its_own_threads():
    released, served = threading.Event(), []

    def work(cluster):
        served.append(cluster)
        if cluster == "hung":
            released.wait(60)

    holder = threading.Thread(target=run_unless_busy, args=(work, "hung"))
    holder.start()
    wait_for(lambda: served)
    for cluster in ("hung", "sound"):
        run_unless_busy(work, cluster)
    released.set()
    holder.join()
    assert served == ["hung", "sound"]
