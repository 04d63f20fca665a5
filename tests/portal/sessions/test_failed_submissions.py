from pathlib import Path

import pytest

from portal.core.site import current_site
from portal.sessions import actions, states, tasks
from portal.sessions.models import Session
from portal.sessions.worker import deadlines

TIMED_OUT = 'echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1'


@pytest.fixture
def give_up(settings):
    def enforce(session):
        settings.SLIPWAY_SEARCH_SECONDS = 0
        deadlines.end_stalled()
        tasks.poll("slurm")
        session.refresh_from_db()

    return enforce


def test_a_refusal_is_given_in_the_schedulers_words(launches):
    session = actions.wait_for_outcome(launches.submit(partition="nowhere"))
    assert session.was_refused
    assert "invalid partition" in session.reason.lower()


def test_a_missing_sbatch_is_named(launches):
    (launches.programs.folder / "sbatch").unlink()
    session = launches.submit()
    assert session.was_refused
    assert "sbatch was not found" in session.reason


def test_a_stopped_slurm_is_named(launches, start_slurm):
    launches.use(slurm := start_slurm(settings={"MessageTimeout": "1"}))
    slurm.stop_controller()
    session = launches.submit()
    assert session.was_refused
    assert "Unable to contact slurm controller" in session.reason


def test_a_cluster_that_is_gone_is_named(launches, slurm):
    session = launches.launch()
    (launches.clusters / "slurm.yml").unlink()
    launches.use(slurm, "other")
    tasks.submit("slurm")
    assert "slurm is no longer set up" in actions.wait_for_outcome(session).reason


def test_a_folder_that_cannot_be_written_submits_nothing_and_keeps_the_values(
    launches, monkeypatch, tmp_path
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SLIPWAY_SESSIONS_ROOT", f"{tmp_path}/file/sessions")
    current_site.cache_clear()
    session = launches.submit(partition="debug")
    assert "folder could not be written" in session.reason
    assert session.was_refused and session.values == {"partition": "debug"}
    assert not launches.programs.calls()


def test_a_job_whose_answer_was_lost_is_found_and_not_submitted_again(launches, slurm):
    launches.programs.replace("sbatch", f'"$real" "$@" >/dev/null; {TIMED_OUT}')
    session = launches.submit()
    assert (session.state, session.job_id) == ("submitting", "")

    tasks.submit("slurm")
    launches.follow(session, "running")

    assert session.job_id in slurm.jobs(states="running")
    assert len(launches.programs.calls("sbatch")) == 1


def test_a_job_is_still_found_when_the_portal_was_down_past_the_deadline(launches, give_up):
    launches.programs.replace("sbatch", f'"$real" "$@" >/dev/null; {TIMED_OUT}')
    give_up(session := launches.submit())
    assert session.job_id and session.is_live and not session.stop_wanted


def test_a_job_that_lands_after_the_deadline_is_cancelled(launches, slurm, give_up):
    launches.programs.replace("sbatch", TIMED_OUT)
    give_up(session := launches.submit())
    assert session.state == "failed"
    assert "never confirmed" in session.reason

    slurm.run("sbatch", *session.plan.command.argv[1:], stdin=session.plan.command.stdin or "")
    launches.follow(session, until=lambda: not session.stop_wanted)

    assert session.state == "failed"
    assert launches.programs.calls("scancel")[0][-1] == session.job_id


def test_a_job_known_only_by_its_markers_ends_at_once_and_its_id_is_not_followed(launches, slurm):
    anothers = slurm.run("sbatch", "--parsable", "-o", "/dev/null", "--wrap", "sleep 600").stdout
    launches.programs.replace("sbatch", TIMED_OUT)
    session = launches.submit()
    Path(session.folder, "job_started").write_text(anothers)
    Path(session.folder, "job_ended").write_text("3")

    launches.follow(session, until=lambda: session.job_id)

    assert (session.state, session.hosts, session.stop_wanted) == ("failed", [], False)
    assert "exit code 3" in session.reason


def test_a_worker_that_died_before_its_attempt_fails_the_session_clearly(launches, give_up):
    launches.launch()
    session = states.claim_next("slurm")
    tasks.submit("slurm")
    give_up(session)
    assert "Nothing was submitted" in session.reason
    assert not states.record_attempt(session)
    assert not Path(session.folder).exists()


def test_a_tick_sends_again_what_was_lost(launches, monkeypatch):
    launches.launch()
    monkeypatch.setattr(tasks, "send", lambda task, *ids: task(*ids))
    tasks.tick()
    assert Session.objects.get().job_id
