import pytest
from django.core.cache import caches

from apps_catalog.transfer.imports import import_app
from portal.clusters import tasks
from portal.clusters.models import StoredDryRun
from tests.services.planning import app_of

FILES = {
    "manifest.yml": "name: Notebook",
    "form.yml": "cluster: alpha",
    "template/script.sh": "true",
}


@pytest.fixture
def ask(client, researcher, cluster_file, slurm):
    cluster_file("alpha", (slurm.clusters / "slurm.yml").read_text())
    client.force_login(researcher)

    def ask(queue):
        import_app(app_of({**FILES, "submit.yml": f"script: {{queue_name: {queue}}}"}))
        plan = client.get("/apps/example/").context["plan"]
        return client.post("/clusters/ask/", {"session_id": plan.session_id}).text

    return ask


@pytest.mark.parametrize(
    ("queue", "answer"), [("debug", "would accept"), ("gone", "invalid partition specified: gone")]
)
def test_the_page_waits_until_a_worker_has_asked(ask, client, researcher, queue, answer):
    assert "Asking" in ask(queue)
    assert "Asking" in client.get("/clusters/answer/").text
    tasks.ask("alpha", researcher.pk)
    assert answer in client.get("/clusters/answer/").text


def test_a_password_is_readable_neither_in_the_waiting_question_nor_in_the_answer(
    ask, client, researcher
):
    files = {
        "form.yml": "cluster: alpha\nform: [key]\n"
        "attributes: {key: {widget: password_field, value: opensesame}}",
        "submit.yml.j2": "script: {queue_name: {{ key }} }",
    }
    import_app(app_of(FILES | files))
    plan = client.get("/apps/example/").context["plan"]
    assert "opensesame" in plan.command.argv
    client.post("/clusters/ask/", {"session_id": plan.session_id})
    waiting = caches["shared"].get(f"sealed-question:{researcher.pk}")
    assert waiting and "opensesame" not in repr(waiting)
    tasks.ask("alpha", researcher.pk)
    assert "invalid partition specified: ********" in StoredDryRun.objects.get().answer


def test_a_second_question_too_soon_meets_the_limit(ask, settings):
    settings.SLIPWAY_ASK_SECONDS = 600
    ask("debug")
    assert "limit is one question in 600 seconds" in ask("debug")


def test_the_page_stops_waiting_when_no_worker_answers(ask, client):
    ask("debug")
    StoredDryRun.objects.update(asked_at=0)
    assert "No answer came" in client.get("/clusters/answer/").text


def test_a_form_whose_plan_is_gone_says_so(client, researcher):
    client.force_login(researcher)
    assert "expired" in client.post("/clusters/ask/", {"session_id": "none"}).text
