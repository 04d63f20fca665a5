import pytest

from apps_catalog.models import App
from portal.core.site import current_site
from portal.sessions import pauses
from portal.sessions.models import Session

pytestmark = pytest.mark.usefixtures("app")
ORDER = {"app": "count", "cluster": "batch", "values": {"cores": "2"}}


def test_a_launch_gives_its_session(api):
    answer = api("POST", "sessions", ORDER)
    session = answer.json()
    assert answer.status_code == 201
    assert (session["app"], session["cluster"]) == ("count", "batch")
    assert (session["state"], session["job_id"], session["connect_url"]) == (
        "submitting",
        None,
        None,
    )
    assert "--ntasks=2" in session["argv"]
    assert api("GET", f"sessions/{session['id']}").json() == session


def test_a_repeated_key_gives_the_first_session_but_only_to_its_user(api, author):
    key = {"Idempotency-Key": "nightly-1"}
    first = api("POST", "sessions", ORDER, **key)
    again = api("POST", "sessions", ORDER | {"values": {"cores": 3}}, **key)
    assert (again.status_code, again.json()) == (200, first.json())
    assert api("POST", "sessions", ORDER, user=author, **key).json()["id"] != first.json()["id"]
    assert Session.objects.count() == 2


def test_a_wrong_value_launches_nothing_and_leaves_the_key_unused(api):
    key = {"Idempotency-Key": "nightly-1"}
    answer = api("POST", "sessions", ORDER | {"values": {"cores": 99}}, **key)
    assert (answer.status_code, answer.json()["diagnostics"][0]["severity"]) == (422, "error")
    assert api("POST", "sessions", ORDER, **key).status_code == 201


def test_a_session_is_its_owners_alone(api, admin):
    route = f"sessions/{api('POST', 'sessions', ORDER).json()['id']}"
    assert api("GET", "sessions", user=admin).json()["count"] == 0
    assert api("GET", route, user=admin).status_code == 404
    assert api("DELETE", route, user=admin).status_code == 404
    assert api("DELETE", route).json()["state"] == "cancelled"


def test_a_running_session_says_where_to_connect(api):
    session_id = api("POST", "sessions", ORDER).json()["id"]
    Session.objects.update(state="running")
    (session,) = api("GET", "sessions?state=running").json()["items"]
    assert session["connect_url"] == f"http://127.0.0.1:8000/connect/{session_id}/"


def test_sessions_come_in_pages_at_a_fixed_number_of_queries(api, django_assert_max_num_queries):
    made = [api("POST", "sessions", ORDER).json()["id"] for _ in range(6)]
    with django_assert_max_num_queries(5):
        page = api("GET", "sessions?limit=5&offset=1").json()
    assert (page["count"], [each["id"] for each in page["items"]]) == (6, made[-2::-1])


@pytest.mark.parametrize("limit", ["LIVE_SESSIONS", "LAUNCHES_PER_MINUTE"])
def test_the_limits_on_launches_hold(api, monkeypatch, limit):
    monkeypatch.setenv(f"SLIPWAY_LIMIT_{limit}", "1")
    current_site.cache_clear()
    api("POST", "sessions", ORDER)
    answer = api("POST", "sessions", ORDER)
    assert (answer.status_code, limit in answer.json()["detail"]) == (429, True)


def test_a_paused_cluster_gives_its_message(api, admin):
    pauses.pause(admin, "batch", "Back at noon.")
    answer = api("POST", "sessions", ORDER)
    assert (answer.status_code, "Back at noon." in answer.json()["detail"]) == (409, True)


def test_a_preview_warns_of_a_paused_cluster(api, admin):
    pauses.pause(admin, "batch", "Back at noon.")
    plan = api("POST", "apps/count/preview", {"cluster": "batch"}).json()
    first = plan["diagnostics"][0]
    assert (first["rule"], "Back at noon." in first["message"]) == ("cluster-paused", True)


def test_a_retired_app_gives_its_notice(api):
    App.objects.update(retired=True, notice="Use Lab.")
    answer = api("POST", "sessions", ORDER)
    assert (answer.status_code, "Use Lab." in answer.json()["detail"]) == (409, True)
