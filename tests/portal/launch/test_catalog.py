import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from portal.launch.display.icons import nearest_icon
from portal.sessions.models import Session

ONE_CLICK = "cluster: alpha\nform: [cores]\nattributes:\n  cores: 2\n"


@pytest.fixture(autouse=True)
def _signed_in(client, researcher):
    client.force_login(researcher)


def titles(client, query=""):
    return re.findall(r'class="stretched-link"[^>]*>([^<]*)', client.get(f"/{query}").text)


def test_only_apps_that_the_user_may_launch_are_listed(publish, client):
    for slug, columns in {"a": {}, "b": {"hidden": True}, "c": {"restricted": True}}.items():
        publish(slug=slug, name=slug, **columns)
    assert titles(client) == ["a"]


def test_search_and_category_narrow_the_list(publish, client):
    publish(slug="a", name="Ansys", category="Engineering", description="Fluid *dynamics*")
    publish(slug="b", name="Blast", category="Interactive Apps", subcategory="Biology")
    assert titles(client, "?q=DYNAMICS+fluid") == ["Ansys"]
    assert titles(client, "?category=Biology") == ["Blast"]
    assert "No app matches" in client.get("/?q=nothing").text


def test_sessions_then_recent_then_pinned_apps_come_first(publish, client, open_form):
    publish(notice="Slow **today**")
    publish(slug="z", name="Zeta", pinned=True)
    open_form().launch()
    assert titles(client) == ["Notebook", "Notebook", "Zeta", "Notebook", "Zeta"]
    assert "Slow <strong>today</strong>" in client.get("/").text


def test_the_number_of_queries_does_not_grow_with_the_apps(publish, client):
    counts = []
    for slugs in ("a", "bcdefg"):
        for slug in slugs:
            publish(slug=slug)
        with CaptureQueriesContext(connection) as queries:
            client.get("/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_each_sub_app_on_a_cluster_of_the_user_is_a_tile(publish, client, open_form):
    publish({"local/big.yml": "title: Big one\n", "local/far_away.yml": "cluster: gamma\n"})
    assert titles(client) == ["Notebook: Big", "Notebook: Far Away"]
    for url in re.findall(r'hx-get="([^"]*/tile/[^"]*)"', client.get("/").text):
        client.get(url)
    assert titles(client) == ["Big one"]
    assert open_form("?sub_app=big").plan.form.title == "Big one"


def test_an_app_with_nothing_to_choose_launches_once_from_its_tile(publish, client):
    publish({"form.yml": ONE_CLICK})
    page = client.get("/")
    url = re.search(r'method="post" action="(/apps/[^"]*)"', page.text)[1]
    for _ in range(2):
        assert client.post(url, {"session_id": page.context["page_id"]}).url == "/sessions/"
    assert Session.objects.count() == 1


def test_one_click_opens_the_form_where_there_is_something_to_choose(publish, client):
    publish()
    body = {"session_id": client.get("/").context["page_id"]}
    assert client.post("/apps/notebook/launch-in-one-click/", body).url == "/apps/notebook/"
    assert not Session.objects.exists()


def test_an_svg_icon_is_served_where_it_cannot_run_a_script(publish, client):
    publish({"icon.svg": "<svg><script>alert(1)</script></svg>"})
    answer = client.get("/apps/notebook/icon/")
    assert answer["Content-Type"] == "image/svg+xml"
    assert {"sandbox", "default-src 'none'"} <= set(answer["Content-Security-Policy"].split("; "))


def test_the_icon_route_serves_no_other_file_and_no_closed_app(publish, client):
    publish(icon="form.yml")
    publish({"icon.svg": "<svg/>"}, slug="closed", restricted=True)
    assert {client.get(f"/apps/{slug}/icon/").status_code for slug in ("notebook", "closed")} == {
        404
    }


@pytest.mark.parametrize(
    ("address", "icon"),
    [("fa://desktop", "display"), ("fas://Cogs", "gear"), ("fa://unheard-of", "app-indicator")],
)
def test_a_font_awesome_icon_gets_a_near_one(address, icon):
    assert nearest_icon(address) == icon
