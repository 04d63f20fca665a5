"""Against a real VNC server, with just enough of a viewer to set the desktop's clipboard."""

import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.urls import reverse
from websockets import ConnectionClosed, InvalidStatus

from portal.sessions.models import Session, State
from slipway.planning.jobscript.connection import read_connection
from tests.portal.proxy.conftest import PORTAL
from tests.services.job_scripts import RunningJob

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    settings = {"template": "vnc", "run_script": "sleep 900"}
    job = RunningJob(tmp_path_factory.mktemp("desktop"), settings, {})
    yield job
    job.cancel()


@pytest.fixture
def desktop(make_session, job):
    return make_session(job.text("connection.yml"), template="vnc")


def post(browser, name, session, **data):
    return browser.portal.post(reverse(f"connect:{name}", args=[session.id]), data)


def sharing_page(browser, session):
    return browser.portal.get(reverse("connect:sharing", args=[session.id]))


def share(owner, session):
    post(owner, "share", session)
    return sharing_page(owner, session).context["link"].partition("#")[2]


def socket_for(browser, ticket, origin=PORTAL):
    return browser.socket(
        "/slipway/desktop", origin=origin, subprotocols=["slipway-desktop", ticket]
    )


@contextmanager
def open_desktop(browser, session, **link):
    with socket_for(browser, post(browser, "ticket", session, **link).json()["ticket"]) as socket:
        socket.send(socket.recv(60))
        assert socket.recv(60) == b"\x01\x01"  # one way to log in: without a password
        socket.send(b"\x01")
        assert socket.recv(60) == bytes(4)
        socket.send(b"\x01")
        assert struct.unpack_from(">HH", socket.recv(60)) == (1280, 800)
        yield socket


def copy(socket, text):
    """Returns once the server has also answered a request for one pixel, sent after it."""
    socket.send(struct.pack(">B3xI", 6, len(text)) + text + struct.pack(">BB4H", 3, 0, 0, 0, 1, 1))
    socket.recv(60)


def clipboard(job):
    display = {"DISPLAY": f":{job.connection.values['display']}"}
    environment = {**display, "XAUTHORITY": job.folder / ".Xauthority"}
    return subprocess.run(["xclip", "-o"], env=environment, capture_output=True, timeout=60).stdout


def test_the_owner_has_control_and_a_watcher_has_none(visitor, researcher, author, desktop, job):
    owner = visitor(researcher)
    link = share(owner, desktop)
    with (
        open_desktop(owner, desktop) as own,
        open_desktop(visitor(author), desktop, link=link) as watched,
    ):
        copy(own, b"from the owner")
        copy(watched, b"from the watcher")
        assert clipboard(job) == b"from the owner"


def test_no_password_reaches_a_page_of_the_desktop(visitor, researcher, author, desktop, job):
    owner, watcher = visitor(researcher), visitor(author)
    answers = [
        owner.portal.get(reverse("connect:open", args=[desktop.id]), follow=True),
        post(owner, "ticket", desktop),
        watcher.portal.get(reverse("connect:watch", args=[desktop.id])),
        post(watcher, "ticket", desktop, link=share(owner, desktop)),
    ]
    assert {answer.status_code for answer in answers} == {200}
    for key in ("password", "spassword"):
        assert not any(job.connection.values[key] in answer.text for answer in answers)


def test_revoking_closes_the_watchers_socket_and_not_the_owners(
    visitor, researcher, author, desktop
):
    owner, watcher = visitor(researcher), visitor(author)
    link = share(owner, desktop)
    with open_desktop(owner, desktop) as own, open_desktop(watcher, desktop, link=link) as watched:
        spare = post(watcher, "ticket", desktop, link=link).json()["ticket"]
        post(owner, "revoke", desktop)
        with pytest.raises(ConnectionClosed):
            watched.recv(60)
        copy(own, b"still here")
    with pytest.raises(InvalidStatus), socket_for(watcher, spare):
        pass
    assert share(owner, desktop) != link
    assert "revoked" in post(watcher, "ticket", desktop, link=link).json()["ended"]


def test_a_link_gives_nothing_but_the_view(visitor, researcher, author, desktop, make_session):
    link, watcher = share(visitor(researcher), desktop), visitor(author)
    for name in ("ticket", "share", "revoke"):
        assert post(watcher, name, desktop).status_code == 404
    assert sharing_page(watcher, desktop).status_code == 404
    assert post(watcher, "ticket", make_session("", template="vnc"), link=link).status_code == 404
    ticket = post(watcher, "ticket", desktop, link=link).json()["ticket"]
    assert watcher.enter(ticket).status_code == 403


def test_a_ticket_opens_one_socket_from_the_portals_page(visitor, researcher, desktop):
    owner = visitor(researcher)
    ticket = post(owner, "ticket", desktop).json()["ticket"]
    with pytest.raises(InvalidStatus), socket_for(owner, ticket, origin=owner.proxy):
        pass
    with socket_for(owner, ticket) as socket:
        assert socket.recv(60).startswith(b"RFB")
    with pytest.raises(InvalidStatus), socket_for(owner, ticket):
        pass


def test_the_password_is_read_at_each_connect(visitor, researcher, desktop):
    owner, file = visitor(researcher), Path(desktop.path("connection.yml"))
    right = file.read_text()
    file.write_text(right.replace(read_connection(right.encode()).values["password"], "wrong"))
    with pytest.raises(ConnectionClosed), open_desktop(owner, desktop):
        pass
    assert "refused the password" in post(owner, "ticket", desktop).json()["problem"]
    file.write_text(right)
    with open_desktop(owner, desktop):
        assert post(owner, "ticket", desktop).json()["problem"] == ""


def test_the_page_learns_why_the_session_ended(visitor, researcher, desktop):
    Session.objects.update(state=State.FAILED, reason="It reached its time limit.")
    assert "time limit" in post(visitor(researcher), "ticket", desktop).json()["ended"]


def test_a_native_viewer_gets_a_tunnel_through_the_login_node(visitor, researcher, desktop, job):
    port, account = job.connection.port, researcher.unix_user.name
    page = sharing_page(visitor(researcher), desktop)
    assert f"ssh -N -L {port}:localhost:{port} {account}@login.example.org" in page.text
    assert "no-store" in page["Cache-Control"]
