"""One `slipway serve`, as its user meets it."""

import http.client
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests
from playwright.sync_api import expect

from tests.services.browser import assert_accessible
from tests.services.waiting import wait_for


def test_the_printed_link_signs_in_once(portal):
    link = portal.link()
    assert f"Sign in: {link}" in portal.log
    assert "Catalog" in requests.Session().get(link).text
    assert requests.get(link).status_code == 403


def test_it_listens_on_loopback_only(portal):
    listening = psutil.Process(portal.process.pid).net_connections()
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"] * 2


def test_a_burst_with_one_key_makes_one_job_through_the_worker(portal):
    def launch(_):
        order = {"app": "gpu-check", "cluster": "local"}
        return portal.api("POST", "sessions", json=order, headers={"Idempotency-Key": "once"})

    portal.api("GET", "apps")
    with ThreadPoolExecutor(16) as pool:
        (session_id,) = {answer.json()["id"] for answer in pool.map(launch, range(16))}
    wait_for(lambda: portal.api("GET", f"sessions/{session_id}").json()["state"] == "completed")
    assert [folder.name for folder in portal.sessions.iterdir()] == [session_id]


def test_forms_work_through_a_tunnel_with_another_port(portal):
    browser = portal.http()
    near_end = {"Host": "localhost:9999", "Origin": "http://localhost:9999"}
    cookies = browser.cookies.get_dict()
    url = f"{portal.url}/accounts/tokens/"
    answer = browser.post(url, {"name": "tunnel"}, headers=near_end, cookies=cookies)
    assert "Copy your new token" in answer.text


def test_a_nul_in_an_address_reaches_no_view(portal):
    assert requests.get(f"{portal.url}/apps/a%00/icon/").status_code == 400


def test_a_foreign_host_name_is_refused(portal):
    assert requests.get(portal.url, headers={"Host": "elsewhere.invalid"}).status_code == 400


@pytest.mark.parametrize(
    ("path", "megabytes", "setting"),
    [
        ("/apps/gpu-check/launch/", 40, b"SLIPWAY_LIMIT_UPLOAD_BYTES"),
        ("/studio/", 100, b"SLIPWAY_LIMIT_APP_BYTES"),
    ],
)
def test_a_huge_upload_is_refused_before_it_is_read(portal, path, megabytes, setting):
    connection = http.client.HTTPConnection("127.0.0.1", portal.port, timeout=60)
    connection.request("POST", path, headers={"Content-Length": str(megabytes * 2**20)})
    answer = connection.getresponse()
    assert (answer.status, setting in answer.read()) == (413, True)


def test_a_body_in_chunks_is_read_on_any_route(portal):
    order = iter([b'{"app": "no-such', b'-app"}'])
    answer = portal.api("POST", "sessions", data=order)
    assert (answer.status_code, answer.request.headers["Transfer-Encoding"]) == (404, "chunked")


def test_a_large_body_in_chunks_is_refused_and_not_taken_for_empty(portal):
    answer = portal.api("POST", "apps/gpu-check/preview", data=iter([b" " * 2**20]))
    assert (answer.status_code, "Content-Length" in answer.json()["detail"]) == (411, True)


def test_a_refusal_before_the_api_is_reached_has_the_shape_of_the_others(portal):
    answer = portal.api("GET", "apps/a%00")
    assert (answer.status_code, set(answer.json())) == (400, {"detail", "diagnostics"})


def test_a_taken_port_and_a_folder_in_use_are_named(portal, tmp_path):
    assert "in use by another" in portal.slipway("serve", "--port", 0, status=1)
    errors = portal.slipway("serve", "--port", portal.port, "--data", tmp_path, status=1)
    assert f"Port {portal.port} on 127.0.0.1 is already in use" in errors
    assert portal.slipway("link").startswith(portal.url)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_account_pages_are_accessible(portal, new_page, expected_errors, scheme):
    expected_errors.append("status of 404")
    page = new_page(color_scheme=scheme)
    portal.add_user(scheme, password="seven green lanterns")
    page.goto(f"{portal.url}/accounts/tokens/")
    assert_accessible(page)
    page.get_by_label("Username").fill(scheme)
    page.get_by_label("Password").fill("seven green lanterns")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("What is the new token for?").fill("nightly")
    page.get_by_role("button", name="Make token").click()
    expect(page.get_by_role("button", name="Revoke nightly")).to_be_visible()
    assert_accessible(page)
    for path in ("/accounts/password/", "/nowhere/"):
        page.goto(portal.url + path)
        assert_accessible(page)


def test_the_api_reference_needs_no_other_host(portal, page):
    page.goto(f"{portal.url}/api/v1/docs")
    expect(page.get_by_text("/api/v1/apps/{slug}/preview")).to_be_visible()


def test_djangos_admin_works_under_the_content_security_policy(portal, page):
    portal.sign_in(page).goto(f"{portal.url}/admin/apps_catalog/app/1/change/")
    expect(page.get_by_text("Subcategory")).to_be_visible()
