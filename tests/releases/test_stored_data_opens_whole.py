"""What each release stored opens whole: its database, and its backup on either kind of database.

A folder `format-N` holds a database and a backup that the release of that format wrote, and in
`expected.json` what that release said of its sessions. They are never made again. They hold the
starter apps; `solver`, with two versions, a draft in review, a preset and a failure report; and
sessions of every state and scheduler, some with a password.
"""

import gzip
import html
import json
import re
from pathlib import Path

import pytest
import requests

from tests.services.ports import free_port
from tests.services.waiting import wait_for

RELEASES = sorted(Path(__file__).parent.glob("format-*"))
STARTERS = Path(__file__).parents[2] / "apps_catalog/transfer/starter_apps"
SECRET_KEY = "the-key-of-this-sample-database-and-of-nothing-else"
PASSWORD = "correct-horse-7"
ADAPTERS = ("slurm", "pbspro", "torque", "sge", "htcondor", "lsf", "local")
CLUSTERS = {name: f"v2: {{job: {{adapter: {name}}}}}" for name in ADAPTERS}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def expected(release):
    return json.loads((release / "expected.json").read_text())


@pytest.fixture(scope="module", params=["database", "backup", "backup on PostgreSQL"])
def portal(request, release, start_module_portal):
    """Only the web server runs, so that no worker moves a session on."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    environment = {"SLIPWAY_SECRET_KEY": SECRET_KEY, "SLIPWAY_ORIGIN": url}
    if "PostgreSQL" in request.param:
        environment["DATABASE_URL"] = request.getfixturevalue("_postgres_server").new_database()
    portal = start_module_portal(CLUSTERS, environment, started=False)
    if request.param == "database":
        portal.data.mkdir(mode=0o700)
        database = gzip.decompress((release / "slipway.sqlite3.gz").read_bytes())
        (portal.data / "slipway.sqlite3").write_bytes(database)
        portal.slipway("migrate")
    else:
        portal.slipway("restore", release / "backup.gz")
    portal.url = url
    web = portal.spawn("web", "--port", port)
    try:
        wait_for(lambda: _answers(f"{portal.url}/healthz"), "the web server")
        portal.people = {name: portal.http(name) for name in ("researcher", "author", "admin")}
        yield portal
    finally:
        web.terminate()
        web.wait(60)


def _answers(url):
    try:
        return requests.get(url, timeout=60).ok
    except requests.ConnectionError:
        return False


def page(portal, user, path):
    response = portal.people[user].get(portal.url + path, timeout=60)
    assert response.status_code == 200, path
    return html.unescape(response.text)


def api(portal, expected, method, route, headers=None, **options):
    headers = {"Authorization": f"Bearer {expected['token']}", **(headers or {})}
    url = f"{portal.url}/api/v1/{route}"
    return requests.request(method, url, headers=headers, timeout=60, **options)


def test_an_old_token_lists_the_sessions_as_they_were(portal, expected):
    keys = ("app", "cluster", "state", "job_id", "argv")
    listed = api(portal, expected, "GET", "sessions").json()["items"]
    assert {each["id"]: [each[key] for key in keys] for each in listed} == {
        name: [each[key] for key in keys] for name, each in expected["sessions"].items()
    }


def test_each_session_shows_its_card_and_plan_to_its_user_and_to_an_admin(portal, expected):
    for name, session in expected["sessions"].items():
        assert f'data-state="{session["state"]}"' in page(
            portal, "researcher", f"/sessions/{name}/"
        )
        assert "Launched version" in page(portal, "researcher", f"/sessions/{name}/history/")
        program = session["argv"][0]
        assert program in page(portal, "researcher", f"/sessions/{name}/command/")
        inspected = page(portal, "admin", f"/sessions/all/{name}/")
        assert program in inspected and PASSWORD not in inspected


def test_saved_values_fill_the_form(portal, expected):
    session = next(iter(expected["sessions"]))
    for query in ("", "?preset=Exact on two cores", f"?relaunch={session}"):
        form = page(portal, "researcher", f"/apps/solver/{query}")
        assert 'naïve "run"' in form and "<strong>slowly</strong>" in form


def test_the_report_the_draft_and_the_audit_log_are_there(portal, expected):
    [failed] = (name for name, each in expected["sessions"].items() if each["state"] == "failed")
    assert "It stops at once." in page(portal, "author", f"/sessions/reports/{failed}/")
    waiting = page(portal, "admin", "/manage/")
    assert "Please look at the notes" in waiting
    [review] = set(re.findall(r"/studio/drafts/\d+/review/", waiting))
    assert "Not published yet" in page(portal, "admin", review)
    assert "Add a README" in page(portal, "admin", "/manage/audit/")


def test_a_version_exports_byte_for_byte(portal):
    portal.slipway("export", "solver", folder := portal.folder / "solver")
    assert (folder / "template/table.bin").read_bytes() == bytes(range(256))
    assert (folder / "README.md").read_text() == "The second version\n"


def test_a_used_idempotency_key_still_gives_its_session(portal, expected):
    key = {"Idempotency-Key": "first-key"}
    again = api(portal, expected, "POST", "sessions", key, json={"app": "desktop"})
    assert (again.status_code, again.json()["id"]) == (200, expected["idempotent"])


def test_an_upgrade_gives_the_starter_apps_this_releases_files(portal):
    portal.slipway("migrate")
    portal.slipway("export", "matlab", folder := portal.folder / "matlab")
    script = "template/script.sh.j2"
    assert (folder / script).read_bytes() == (STARTERS / "matlab" / script).read_bytes()
