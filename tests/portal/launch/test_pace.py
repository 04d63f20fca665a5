"""Whatever renders a form is limited for each user, and no kind uses up another's share."""

import pytest
from django.core.cache import caches

from portal.launch import pace
from portal.launch.chosen_app import ChosenApp


@pytest.fixture(autouse=True)
def _two_a_second(_clusters_and_no_worker, monkeypatch, client, researcher):
    monkeypatch.setenv("SLIPWAY_LIMIT_PREVIEWS_PER_SECOND", "2")
    monkeypatch.setenv("SLIPWAY_LIMIT_LAUNCHES_PER_MINUTE", "1")
    monkeypatch.setattr(pace, "time", lambda: 1000.0)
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
    monkeypatch.setattr(pace, "time", lambda: 1001.0)
    assert "Big one" in client.get(url).text


def test_a_preview_that_the_next_second_overtakes_is_let_through(researcher, monkeypatch):
    cache = caches["own"]
    incr = cache.incr

    def overtaken(key):
        monkeypatch.setattr(pace, "time", lambda: 1001.0)
        pace.count_preview(researcher)
        assert key not in cache
        return incr(key)

    pace.count_preview(researcher)
    monkeypatch.setattr(cache, "incr", overtaken)
    pace.count_preview(researcher)

    assert pace.time() == 1001.0


@pytest.fixture
def previews_let_through(settings, redis_server, researcher, monkeypatch):
    monkeypatch.setenv("SLIPWAY_LIMIT_PREVIEWS_PER_SECOND", "20")
    in_redis = {"BACKEND": "portal.core.cache.RedisOrMemory", "LOCATION": redis_server.url}
    settings.CACHES = settings.CACHES | {"default": in_redis}

    def in_a_new_process(tries):
        caches["own"].clear()
        for done in range(tries):
            try:
                pace.count_preview(researcher)
            except pace.TooFast:
                return done
        return tries

    return in_a_new_process


def test_processes_share_the_limit_but_for_their_first_few(previews_let_through, redis_server):
    assert previews_let_through(3) == 3
    assert not redis_server.client.keys()

    assert [previews_let_through(12) for _ in range(3)] == [12, 8, 5]
    [counter] = redis_server.client.keys()
    assert redis_server.client.ttl(counter) > 0


def test_the_limit_holds_while_redis_is_away(previews_let_through, redis_server):
    redis_server.kill()

    assert previews_let_through(30) == 20
