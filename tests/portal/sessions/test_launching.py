import stat
from pathlib import Path

import pytest

from apps_catalog.versions import drafts
from apps_catalog.versions.engine import files_of
from portal.core.site import current_site
from portal.sessions import actions, pauses, tasks
from portal.sessions.models import Session
from slipway.model.diagnostics import Refused
from tests.portal.sessions.sleeper import APP


def test_the_worker_stages_the_folder_and_runs_exactly_the_plans_command(launches, slurm):
    session = launches.submit()

    assert session.state == "queued"
    assert session.job_id in slurm.jobs()
    assert launches.programs.calls() == [["sbatch", *session.plan.command.argv[1:]]]
    folder = Path(session.folder)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert (folder / "data.txt").read_text() == "copied as it is\n"
    assert (folder / "job_script_content.sh").read_text() == session.plan.script


def test_the_task_is_sent_only_after_the_row_is_committed(
    launches, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []
    monkeypatch.setattr(actions, "send", lambda *message: sent.append(message))
    with django_capture_on_commit_callbacks(execute=True):
        launches.launch()
        assert not sent
    assert sent == [(tasks.submit, "slurm")]


def test_a_double_click_and_a_repeated_message_make_one_job(launches, researcher):
    version = launches.publish()
    plan = launches.plan(version)
    for _ in range(2):
        actions.launch(researcher, version, plan, {})
        tasks.submit("slurm")
    assert Session.objects.count() == len(launches.programs.calls("sbatch")) == 1


def test_another_users_session_id_is_refused(launches, author):
    session = launches.launch()
    with pytest.raises(Refused, match="someone else"):
        actions.launch(author, session.version, session.plan, {})


def test_a_plan_with_an_error_is_refused(launches):
    with pytest.raises(Refused, match="misspelt"):
        launches.launch(files={"submit.yml.j2": "script: {{ misspelt }}"})
    assert not Session.objects.exists()


@pytest.mark.parametrize("limit", ["LIVE_SESSIONS", "LAUNCHES_PER_MINUTE"])
def test_a_limit_holds_for_each_user_and_is_named(launches, author, monkeypatch, limit):
    monkeypatch.setenv(f"SLIPWAY_LIMIT_{limit}", "1")
    current_site.cache_clear()
    launches.launch()
    with pytest.raises(Refused, match=f"limit of 1.*{limit}"):
        launches.launch()
    assert launches.launch(author).state == "submitting"


def test_a_paused_cluster_refuses_with_the_admins_message(launches, admin):
    pauses.pause(admin, "slurm", "Back at noon.")
    with pytest.raises(Refused, match="slurm is paused: Back at noon"):
        launches.launch()
    pauses.resume(admin, "slurm")
    assert launches.launch().state == "submitting"


def test_a_draft_is_frozen_for_its_session(launches, author):
    draft = drafts.start(author, "trial", files_of(launches.publish()))
    session = actions.launch(author, draft, launches.plan(draft, author), {})
    assert session.version.state == "frozen"
    assert session.version.digest == draft.digest


def test_a_password_reaches_the_scheduler_and_is_masked_in_its_refusal(launches, caplog):
    caplog.set_level("DEBUG")
    launches.programs.replace("sbatch", 'echo "sbatch: error: refused $*" >&2; exit 1')
    session = launches.submit(secret="open-sesame", partition="debug")

    assert "key:open-sesame" in launches.programs.calls("sbatch")[0]
    assert "key:********" in session.reason
    assert (session.values, session.choices) == ({"partition": "debug"}, [["Partition", "debug"]])
    assert "open-sesame" not in caplog.text + str(list(session.events.values()))


def test_a_session_keeps_no_nul_which_postgresql_would_refuse(launches):
    form = APP["form.yml"].replace("label: Partition", r'label: "Part\0"') + r'title: "Nap\0"'
    session = launches.launch(files={"form.yml": form})
    assert (session.title, session.choices) == ("Nap", [("Part", "batch")])
