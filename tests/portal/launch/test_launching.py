import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.launch.plans import latest_plan
from portal.sessions import payload
from portal.sessions.models import Pause, Session

RANDOM = {
    "submit.yml.j2": None,
    "submit.yml.erb": "script:\n  native: [--comment=<%= SecureRandom.hex %>, -c<%= cores %>]\n",
}
UPLOAD = {
    "form.yml": "cluster: alpha\nform: [deck]\nattributes:\n  deck: {widget: file_field}\n",
    "submit.yml.j2": "script:\n  args:\n    - {{ deck }}\n",
}


def deck(content, name="my deck;1.txt"):
    file = SimpleUploadedFile(name, content)
    return {"batch_connect_session_context[deck]": file, "chosen_file[deck]": name}


def test_launch_submits_the_very_plan_that_was_previewed(publish, open_form, researcher):
    publish(RANDOM)
    form = open_form()
    form.preview(cores="3")
    shown = latest_plan(researcher, form.session_id).command
    form.launch()
    assert Session.objects.get().plan.command == shown


def test_the_first_plan_is_submitted_if_nothing_was_changed(publish, open_form):
    publish(RANDOM)
    form = open_form()
    form.launch()
    assert Session.objects.get().plan.command == form.plan.command


def test_values_that_are_newer_than_the_preview_make_a_new_plan(publish, open_form):
    publish()
    open_form().launch(cores="7")
    assert "--cpus-per-task=7" in Session.objects.get().plan.command.argv


def test_a_version_that_is_newer_than_the_preview_makes_a_new_plan(publish, open_form):
    publish()
    form = open_form()
    publish({"submit.yml.j2": "script:\n  native: [--exclusive]\n"})
    form.launch()
    assert "--exclusive" in Session.objects.get().plan.command.argv


def test_an_expired_plan_with_the_same_command_launches_at_once(publish, open_form):
    publish()
    form = open_form()
    cache.clear()
    form.launch()
    assert Session.objects.get().plan.command == form.plan.command


def test_an_expired_plan_with_another_command_is_shown_first(publish, open_form):
    publish(RANDOM)
    form = open_form()
    cache.clear()
    answer = form.launch().text
    assert "expired" in answer
    assert not Session.objects.exists()
    form.launch()
    assert str(Session.objects.get().plan.command) in answer.replace("&#x27;", "'")


def test_a_double_click_makes_one_session(publish, open_form):
    publish(RANDOM)
    form = open_form()
    assert [form.launch().status_code for _ in range(2)] == [202, 202]
    assert Session.objects.count() == 1


def test_the_page_waits_for_the_scheduler_and_then_goes_to_the_sessions(publish, open_form):
    publish()
    form = open_form()
    assert "Waiting for the scheduler" in form.launch().text
    Session.objects.update(state="queued", job_id="1")
    assert form.launch().headers["HX-Redirect"] == "/sessions/"


def test_a_late_refusal_still_reaches_the_form_with_a_new_session_id(publish, open_form):
    publish()
    form = open_form()
    form.launch()
    Session.objects.update(state="failed", reason="sbatch: error: Invalid account")
    answer = form.launch().text
    assert "sbatch: error: Invalid account" in answer
    assert 'name="session_id"' in answer
    assert form.session_id not in answer


def test_nobody_launches_another_users_waiting_plan(publish, open_form, author):
    publish()
    theirs = open_form()
    theirs.preview(secret="hunter2")
    assert latest_plan(author, theirs.session_id) is None


def test_an_invalid_value_blocks_the_launch(publish, open_form):
    publish()
    answer = open_form().launch(cores="99")
    assert (answer.status_code, Session.objects.count()) == (422, 0)
    assert "Not launched" in answer.text


def test_a_paused_cluster_says_why_when_the_form_opens_and_at_the_click(publish, open_form):
    publish()
    Pause.objects.create(cluster="alpha", message="Back on Monday")
    form = open_form()
    assert "Back on Monday" in form.html
    assert "Alpha is paused: Back on Monday" in form.launch().text


def test_a_refusal_without_scripts_shows_the_page_again_with_its_values(publish, open_form, client):
    publish()
    form = open_form()
    form.values |= {"cores": "99", "note": "keep me"}
    answer = client.post("/apps/notebook/launch/", form.body())
    assert answer.status_code == 422
    assert 'value="keep me"' in answer.text


def test_an_upload_is_staged_at_the_path_that_is_the_fields_value(publish, open_form):
    publish(UPLOAD)
    open_form().launch(deck(b"\x00data"))
    plan = payload.take(Session.objects.get())
    assert plan.form.context["deck"] == f"{plan.folder}/uploads/deck/my_deck_1.txt"
    assert {each.path: each.content for each in plan.files}[
        "uploads/deck/my_deck_1.txt"
    ] == b"\x00data"


def test_an_upload_over_the_limit_is_refused(publish, open_form, monkeypatch):
    monkeypatch.setenv("SLIPWAY_LIMIT_UPLOAD_BYTES", "1024")
    publish(UPLOAD)
    assert "limit of 1 kB" in open_form().launch(deck(b"x" * 1025)).text
    assert not Session.objects.exists()


def test_a_file_that_was_chosen_but_not_sent_is_asked_for_again(publish, open_form):
    publish(UPLOAD)
    assert "Choose it again" in open_form().launch({"chosen_file[deck]": "a.txt"}).text


@pytest.mark.parametrize("columns", [{"restricted": True}, {"restricted": True, "retired": True}])
def test_an_app_that_the_user_may_not_launch_is_not_found(publish, open_form, columns):
    publish()
    form = open_form()
    publish(**columns)
    assert (form.preview().status_code, form.launch().status_code) == (404, 404)


def test_a_plan_from_before_its_cluster_file_changed_is_not_launched(
    publish, open_form, files_count_at_once, tmp_path
):
    publish()
    form, file = open_form(), tmp_path / "clusters/alpha.yml"
    file.write_text("v2: {job: {adapter: slurm, bin: /opt/new}}")
    assert "/opt/new/sbatch" in form.launch().text
    file.write_text(file.read_text()[:-1] + ", acls: [{adapter: group, groups: [others]}]}")
    assert "no cluster alpha that you may submit" in form.launch().text
    assert not Session.objects.exists()
