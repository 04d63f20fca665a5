"""Suggestions on the form and on a queued card. The cluster's v100 is busy, and its a100 free."""

import re
import time
from html import unescape

import msgspec
import pytest

from portal.clusters.models import StoredInventory
from portal.launch import rate_limit
from portal.sessions import pauses, states
from portal.sessions.models import Session
from tests.slipway.planning.suggestions.test_searching import FORM, JINJA, cluster

FILES = {
    "form.yml": FORM.replace("slurm", "alpha").replace("queue]", "queue, secret]")
    + "  secret: {widget: password_field, label: Secret, required: true}\n",
    "submit.yml.j2": JINJA,
}
SECRET = "hunter2-hunter2"


@pytest.fixture(autouse=True)
def _busy_cluster(publish):
    for name in ("alpha", "beta"):
        content = msgspec.json.encode(cluster())
        StoredInventory.objects.create(cluster=name, taken_at=time.time(), content=content)
    publish(FILES)


def suggestions(client, form):
    return client.post(form.state["urls"]["suggestions"], form.body(), headers={"HX-Request": "1"})


def queued(form):
    form.preview(secret=SECRET)
    form.launch()
    session = Session.objects.get(pk=form.session_id)
    states.record_job(session, "812")
    return session


def test_a_preview_only_says_whether_a_search_is_worth_it(client, open_form):
    form = open_form()
    assert "instead of" not in form.preview(secret=SECRET).text
    assert form.changes["canBeSooner"]
    answer = suggestions(client, form).text
    assert "a100 instead of v100: <b" in answer and SECRET not in answer
    form.preview(gpu="a100")
    assert not form.changes["canBeSooner"]
    assert not Session.objects.exists()


def test_searches_have_a_lower_limit_of_their_own(client, open_form, monkeypatch):
    form = open_form()
    monkeypatch.setattr(rate_limit, "time", lambda: 0)
    monkeypatch.setattr(rate_limit, "_PREVIEWS_PER_SEARCH", 500)
    assert [suggestions(client, form).status_code for _ in range(3)] == [200, 200, 429]
    assert form.preview(cores="2").status_code == 200


def test_a_paused_cluster_is_not_suggested(client, open_form, admin_user):
    form = open_form()
    form.preview(secret=SECRET)
    pauses.pause(admin_user, "alpha", "Back at noon.")
    assert "instead of" not in suggestions(client, form).text


def test_a_queued_card_says_why_it_waits_and_leads_to_the_form_of_a_switch(
    client, open_form, publish
):
    publish(FILES | {"form.yml": FILES["form.yml"].replace(", required: true", "")})
    session = queued(open_form())
    card = client.get(f"/sessions/{session.pk}/waiting/").text
    assert "are busy" in card and "gives up this job's place" in card and SECRET not in card
    [link] = re.findall(r'href="/apps/notebook/(\?switch[^"]+)"', card)

    form = open_form(unescape(link))

    assert form.values["gpu"] == "a100" and form.values["secret"] == ""
    assert "-H" in form.plan.command.argv and form.plan.verdict.outlook == "now"
    assert open_form(unescape(link) + "x").values["gpu"] == "v100"


def test_no_switch_is_offered_on_a_scheduler_that_cannot_do_it_safely(client, open_form, publish):
    publish(FILES | {"form.yml": FILES["form.yml"].replace("alpha", "beta")})
    session = queued(open_form())
    assert "Switch" not in client.get(f"/sessions/{session.pk}/waiting/").text
    form = open_form(f"?switch={session.pk}")
    assert form.launch(secret=SECRET).status_code == 422
    assert Session.objects.count() == 1
