import hashlib
import os
from ipaddress import ip_network

import pytest
from websockets import ConnectionClosed, InvalidStatus

from tests.portal.proxy.web_app import WebApp
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow


def answer_with(owner, path, *headers, status=200):
    return owner.send(f"{path}/", params={"status": status, "header": headers})


def test_node_keeps_the_path_and_rnode_strips_it(owner, node, rnode):
    rest = "/a%2Fb/c%20d?next=%2Fe&f"
    assert owner.send(node + rest).json()["path"] == node + rest
    assert owner.send(rnode + rest).json()["path"] == rest
    assert owner.send(f"{rnode}?a=1").headers["Location"] == f"{rnode}/?a=1"


@pytest.mark.parametrize("chunked", [False, True])
def test_an_upload_arrives_whole(owner, node, chunked):
    content = os.urandom(3_000_000)
    answer = owner.send(node, "PUT", data=iter([content]) if chunked else content)
    assert answer.json()["digest"] == hashlib.sha256(content).hexdigest()


def test_answers_without_a_body_pass(owner, node):
    assert owner.send(node, "HEAD").headers["Content-Length"] != "0"
    assert [answer_with(owner, node, status=each).status_code for each in (204, 304)] == [204, 304]


def test_a_download_waits_for_its_reader_and_ends_when_they_leave(owner, node, web_app):
    with owner.send(f"{node}/endless", stream=True) as download:
        download.raw.read(2**20)
        for _ in range(100):  # time in which a proxy without back-pressure would read on
            owner.send(node)
        assert web_app.pieces_sent < 64
    wait_for(lambda: not web_app.is_streaming)


def test_redirects_stay_behind_the_proxy(owner, node, rnode, web_app):
    own = f"http://localhost:{web_app.port}"
    for path, given, wanted in [
        (rnode, "/login?a=1", f"{rnode}/login?a=1"),
        (rnode, f"{own}/login", f"{rnode}/login"),
        (rnode, f"{rnode}/login", f"{rnode}/login"),
        (rnode, "../login", "../login"),
        (node, f"{own}{node}/lab", f"{node}/lab"),
        (node, "https://example.org/help", "https://example.org/help"),
    ]:
        answer = answer_with(owner, path, f"Location: {given}", status=302)
        assert answer.headers["Location"] == wanted


def test_the_app_gets_its_own_cookies_and_none_of_the_portals(owner, node, web_app):
    cookies = {"slipway_session": "a", "__Host-slipway_csrf": "b", "own": "c"}
    owner.send(node, cookies=cookies, headers={"X-Forwarded-User": "admin"})
    headers = web_app.requests[-1].headers
    assert headers["Cookie"] == "own=c"
    assert headers.getall("X-Forwarded-User") == ["researcher"]


@pytest.mark.parametrize(("fronts", "seen"), [([], "127.0.0.1"), (["127.0.0.0/8"], "192.0.2.7")])
def test_the_app_learns_the_visitors_address_and_no_forged_one(
    owner, node, web_app, settings, fronts, seen
):
    settings.SLIPWAY_FORWARDERS = list(map(ip_network, fronts))
    owner.send(node, headers={"X-Forwarded-For": "198.51.100.1, 192.0.2.7"})
    assert web_app.requests[-1].headers.getall("X-Forwarded-For") == [seen]


def test_the_app_cannot_touch_cookies_outside_its_path(owner, rnode):
    answer = answer_with(
        owner,
        rnode,
        "Set-Cookie: own=1; Domain=example.org; path=/; HttpOnly",
        "Set-Cookie: slipway_session=planted",
        "Set-Cookie: =slipway_proxy=planted",
        'Clear-Site-Data: "cookies"',
        "Service-Worker-Allowed: /",
    )
    assert answer.headers["Set-Cookie"] == f"own=1; HttpOnly; Path={rnode}"
    assert answer.headers["Service-Worker-Allowed"] == f"{rnode}/"
    assert "Clear-Site-Data" not in answer.headers


def test_a_socket_carries_text_bytes_and_its_subprotocol(owner, node):
    with owner.socket(node, subprotocols=["first", "second"]) as socket:
        assert socket.subprotocol == "second"
        for message in ("", "naïve", b"", os.urandom(6_000_000)):
            socket.send(message)
            assert socket.recv(60) == message


def test_close_codes_pass_both_ways(owner, node, web_app):
    with owner.socket(node) as socket:
        socket.close(4002)
    assert wait_for(lambda: web_app.close_codes) == [4002]
    with owner.socket(node) as socket, pytest.raises(ConnectionClosed, match=r"4001.*as asked"):
        socket.send("close")
        socket.recv(60)


def test_a_redirect_does_not_lead_a_socket_elsewhere(owner, node):
    other = WebApp()
    with (
        pytest.raises(InvalidStatus),
        owner.socket(f"{node}/?status=302&header=Location:+http://127.0.0.1:{other.port}/"),
    ):
        pass
    other.close()
    assert other.requests == []


def test_the_app_is_let_go_when_the_browser_stops_waiting(owner, node, web_app):
    with pytest.raises(TimeoutError), owner.socket(f"{node}/silent", open_timeout=2):
        pass
    wait_for(lambda: all(request.transport is None for request in web_app.requests))


def test_what_a_front_server_tells_the_portal_stays_from_the_app(owner, node, web_app, settings):
    settings.SLIPWAY_USER_HEADER = "Remote-User"
    owner.send(node, headers={"X-Slipway-Secret": "a", "Remote-User": "b", "X-Own": "c"})
    arrived = web_app.requests[-1].headers
    assert [name for name in ("X-Slipway-Secret", "Remote-User", "X-Own") if name in arrived] == [
        "X-Own"
    ]
