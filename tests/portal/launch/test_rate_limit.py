"""Whatever renders a form is limited for each user, and no kind uses up another's share."""

import pytest

from portal.launch import rate_limit
from portal.launch.chosen_app import ChosenApp


@pytest.fixture(autouse=True)
def _two_a_second(_clusters_and_no_worker, monkeypatch, client, researcher):
    monkeypatch.setenv("SLIPWAY_LIMIT_PREVIEWS_PER_SECOND", "2")
    monkeypatch.setenv("SLIPWAY_LIMIT_LAUNCHES_PER_MINUTE", "1")
    monkeypatch.setattr(rate_limit, "time", lambda: 1000.0)
    client.force_login(researcher)


def test_forms_open_only_so_often(publish, client):
    publish()
    assert [client.get("/apps/notebook/").status_code for _ in range(3)] == [200, 200, 429]


def test_refused_launches_stop_before_they_render(publish, open_form, client, monkeypatch):
    publish()
    form = open_form()
    assert [form.launch(cores="99").status_code for _ in range(3)] == [422, 422, 429]
    monkeypatch.delattr(ChosenApp, "plan")
    assert form.launch(cores="98").status_code == 429
    assert client.post("/apps/notebook/launch-in-one-click/", form.body()).status_code == 429


def test_a_tile_over_the_limit_still_shows_and_asks_again(publish, client, monkeypatch):
    publish({"local/big.yml": "title: Big one\n"})
    url = "/apps/notebook/tile/?sub_app=big"
    *rendered, waiting = (client.get(url) for _ in range(3))
    assert all("Big one" in each.text for each in rendered)
    assert waiting.status_code == 200
    assert "Notebook: Big" in waiting.text
    assert 'hx-trigger="load delay:1s"' in waiting.text
    assert client.get("/apps/notebook/?sub_app=big").status_code == 200
    monkeypatch.setattr(rate_limit, "time", lambda: 1001.0)
    assert "Big one" in client.get(url).text
