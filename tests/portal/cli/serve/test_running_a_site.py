"""A site's separate processes, on PostgreSQL and Redis, under an account that is not root."""

import json
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil
import pytest
import requests

from portal.core.site import current_site
from tests.services.ports import free_port
from tests.services.waiting import wait_for

SITE = {"SLIPWAY_SITE": "1", "SLIPWAY_MIN_UID": "1"}
FRONT = {"X-Forwarded-Proto": "https", "X-Slipway-Secret": "shared"}


@pytest.fixture
def run_process():
    with ExitStack() as stack:

        def run(portal, *words):
            log = portal.folder / f"{words[0]}.log"
            output = stack.enter_context(log.open("w"))
            process = portal.spawn(*words, stdout=output, stderr=subprocess.STDOUT)
            stack.callback(process.wait, 60)
            stack.callback(process.terminate)
            return log

        yield run


def _status(url):
    try:
        return requests.get(url, timeout=60).status_code
    except requests.ConnectionError:
        return None


def test_djangos_deployment_check_is_clean(start_portal):
    site = start_portal(environment=SITE, started=False)
    assert "no issues (0 silenced)" in site.slipway("manage", "check", "--deploy")


def test_a_site_refuses_root_and_to_go_without_the_sandbox(start_portal, unix_users):
    as_root = start_portal(environment=SITE, started=False)
    assert "never runs as root" in as_root.slipway("worker", status=1)
    site = start_portal(environment=SITE, started=False, user=unix_users.portal.name)
    assert "sandbox" in site.slipway("serve", "--port", 0, "--no-sandbox", status=1)


def test_one_persons_portal_refuses_to_sign_in_a_whole_site(start_portal):
    environment = {"SLIPWAY_USER_HEADER": "X-Remote-User", "SLIPWAY_FRONT_SECRET": "shared"}
    portal = start_portal(environment=environment, started=False)
    assert "SLIPWAY_SITE=1" in portal.slipway("serve", "--port", 0, status=1)


def test_a_site_offers_no_local_cluster(at_site):
    assert "local" not in current_site().clusters


def test_web_processes_behind_a_front_proxy(unix_users, start_portal, run_process):
    environment = SITE | {
        "SLIPWAY_USER_HEADER": "X-Remote-User",
        "SLIPWAY_FRONT_SECRET": "shared",
        "SLIPWAY_SIGN_OUT_URL": "https://127.0.0.1:9/sign-out",
        "SLIPWAY_METRICS_TOKEN": "scraper",
    }
    site = start_portal(environment=environment, started=False, user=unix_users.portal.name)
    url = f"http://127.0.0.1:{(port := free_port())}"
    log = run_process(site, "web", "--port", port, "--processes", 2)
    wait_for(lambda: _status(f"{url}/readyz") == 200, log.read_text)

    def visit(headers):
        return requests.get(f"{url}/accounts/tokens/", headers=headers, allow_redirects=False)

    assert visit({}).headers["Location"].startswith("https://")
    assert visit(FRONT | {"X_Remote_User": "daemon"}).status_code == 302
    for _ in range(20):
        page = visit(FRONT | {"X-Remote-User": "daemon"})
    assert [cookie.secure for cookie in page.cookies] == [True, True]
    policy = page.headers["Content-Security-Policy"].split("; ")
    assert "default-src 'self'" in policy
    assert "form-action 'self' https://127.0.0.1:8001 https://127.0.0.1:9" in policy

    metrics = requests.get(f"{url}/metrics", headers={"Authorization": "Bearer scraper"}).text
    assert 'route="/accounts/tokens/",status="200"} 20.0' in metrics
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line.get("user") for line in lines].count("daemon") == 20, lines


def test_a_stuck_web_process_strands_no_connection(start_portal):
    portal, port = start_portal(started=False), free_port()

    def connected(stack):
        connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=30)))
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200

    with portal.spawn("web", "--port", port, "--processes", 2) as web, ExitStack() as stack:
        stack.callback(web.terminate)
        wait_for(lambda: _status(f"http://127.0.0.1:{port}/healthz") == 200)
        stuck, _ = wait_for(lambda: (two := psutil.Process(web.pid).children())[1:] and two)
        stuck.suspend()
        try:
            assert all(connected(stack) for _ in range(30))
        finally:
            stuck.resume()


def test_separate_processes_launch_and_ride_out_redis_and_postgres(
    start_portal, run_process, postgres, redis_server
):
    environment = {"DATABASE_URL": postgres.url, "REDIS_URL": redis_server.url}
    portal = start_portal(environment=environment, started=False)
    portal.slipway("migrate", "--starter-apps")
    portal.url = f"http://127.0.0.1:{(port := free_port())}"
    log = run_process(portal, "web", "--port", port)
    run_process(portal, "worker")
    run_process(portal, "beat")
    wait_for(lambda: _status(f"{portal.url}/readyz") == 200, log.read_text)

    redis_server.kill()
    assert requests.get(f"{portal.url}/readyz").json() == {"database": True, "cache": False}
    assert portal.api("POST", "apps/gpu-check/preview", json={"cluster": "local"}).json()["argv"]
    assert portal.api("POST", "sessions", json={"app": "gpu-check", "cluster": "local"}).ok

    postgres.kill()
    assert "database does not answer" in portal.api("GET", "sessions").json()["detail"]
    assert _status(f"{portal.url}/healthz") == 200

    postgres.start()
    redis_server.start()
    wait_for(lambda: portal.api("GET", "sessions?state=completed").json()["count"] == 1)
    assert not (portal.data / "slipway.sqlite3").exists()
