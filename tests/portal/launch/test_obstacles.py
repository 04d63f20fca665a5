"""A paused cluster and a retired app are said wherever a launch is offered."""

import pytest

from apps_catalog.models import App
from portal.launch.chosen_app import ChosenApp
from portal.sessions import pauses
from portal.sessions.models import Pause, Session
from slipway.model.diagnostics import Refused

TWO_CLUSTERS = {"form.yml": "cluster: [alpha, beta]\nform: [cores]"}
SESSION_ID = "00000000-0000-4000-8000-000000000000"


def test_a_pause_is_the_verdict_once_its_cluster_is_chosen_or_compared(publish, open_form):
    publish(TWO_CLUSTERS)
    Pause.objects.create(cluster="beta", message="Back on Monday")
    form = open_form()
    assert "Back on Monday" not in form.html
    assert "Beta is paused" in form.preview(cluster="beta").text
    assert "paused" not in form.preview(cluster="alpha").text
    form.state["known"]["compares"] = True
    assert "Back on Monday" in form.preview().text


def test_a_pause_is_a_diagnostic_that_blames_no_value(publish, researcher):
    publish(TWO_CLUSTERS)
    Pause.objects.create(cluster="beta", message="")
    plan = ChosenApp.named(researcher, "notebook").plan({}, SESSION_ID, "beta")
    assert (plan.diagnostics[0].rule, plan.diagnostics[0].severity) == ("cluster-paused", "warning")
    assert plan.verdict.fits is False


def test_a_retired_app_shows_its_notice(publish, client, researcher):
    publish(retired=True, notice="Use **Lab** instead.")
    client.force_login(researcher)
    answer = client.get("/apps/notebook/")
    assert answer.status_code == 410
    assert "Use <strong>Lab</strong> instead." in answer.text
    with pytest.raises(Refused, match="Notebook is retired"):
        ChosenApp.named(researcher, "notebook")


def test_the_owner_of_a_retired_app_can_preview_a_version_and_not_launch_it(
    publish, open_form, client, author
):
    app = publish()
    app.owners.add(author)
    form = open_form(user=author)
    query = f"?version={app.current_id}"
    form.state["urls"] = {route: url + query for route, url in form.state["urls"].items()}
    App.objects.update(retired=True)

    assert client.get(f"/apps/notebook/{query}").status_code == 410
    assert "Notebook is retired" in form.launch().text
    assert form.preview(cores="3").status_code == 200
    assert not Session.objects.exists()


def test_an_open_form_follows_a_pause_at_once_and_a_launch_heeds_no_cache(
    publish, open_form, admin
):
    publish(TWO_CLUSTERS)
    form = open_form()
    pauses.pause(admin, "alpha", "Back on Monday")
    assert "Back on Monday" in form.preview(cores="2").text
    pauses.resume(admin, "alpha")
    assert "paused" not in form.preview(cores="3").text
    Pause.objects.create(cluster="alpha", message="By another process")
    assert "By another process" in form.launch().text
    assert not Session.objects.exists()
