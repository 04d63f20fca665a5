from portal.sessions import actions, states, tasks
from tests.services.waiting import wait_for


def test_a_running_job_is_cancelled_and_its_last_words_are_kept(launches, slurm):
    session = launches.follow(launches.submit(), "running")
    assert actions.cancel(session).state == "running"

    launches.follow(session, "cancelled")

    wait_for(lambda: session.job_id in slurm.jobs(states="cancelled"))
    assert session.end_of_log


def test_a_cancel_before_the_worker_comes_submits_nothing(launches):
    assert actions.cancel(launches.launch()).state == "cancelled"
    tasks.submit("slurm")
    assert not launches.programs.calls()


def test_a_cancel_in_mid_submission_cancels_the_job(launches, slurm, monkeypatch):
    record_job = states.record_job

    def cancelled_first(session, job_id):
        actions.cancel(session)
        record_job(session, job_id)

    monkeypatch.setattr(states, "record_job", cancelled_first)
    session = launches.follow(launches.submit(), "cancelled")
    wait_for(lambda: session.job_id in slurm.jobs(states="cancelled"))


def test_a_cancel_that_fails_leaves_the_session_live_and_says_so(launches):
    launches.programs.replace("scancel", "echo 'Unable to contact slurm controller' >&2; exit 1")
    session = actions.cancel(launches.submit())
    tasks.stop("slurm")
    session.refresh_from_db()
    assert session.is_live and session.stop_wanted
    assert "not cancelled yet" in session.reason


def test_a_removed_cluster_that_no_longer_answers_lets_its_session_be_closed(
    launches, files_count_at_once
):
    session = launches.submit()
    (launches.clusters / "slurm.yml").rename(launches.clusters / "renamed.yml")
    launches.follow(session, "running")
    launches.programs.replace("scancel", "echo 'Unable to contact slurm controller' >&2; exit 1")
    assert "may still be running" in launches.follow(actions.cancel(session), "cancelled").reason
