from datetime import timedelta
from pathlib import Path

import pytest
import requests
from django.urls import reverse
from django.utils import timezone
from websockets import ConnectionClosed, InvalidStatus

from portal.proxy.models import Ticket
from portal.sessions.models import Session, State
from tests.services.waiting import wait_for


def test_connect_trades_a_ticket_for_a_cookie_once(visitor, researcher, session):
    browser = visitor(researcher)
    ticket = browser.ticket(session)
    first = browser.enter(ticket)
    assert first.headers["Location"] == f"/slipway/view/{session.id}"
    assert "HttpOnly" in first.headers["Set-Cookie"]
    assert browser.portal.session.session_key not in first.headers["Set-Cookie"]
    assert browser.enter(ticket).status_code == 403


def test_a_ticket_that_is_old_unsigned_or_from_another_page_opens_nothing(owner, session):
    ticket = owner.ticket(session)
    assert owner.enter(ticket, origin=owner.proxy).status_code == 403
    assert owner.enter(ticket.partition(".")[0]).status_code == 403
    assert owner.enter("x" * 5000).status_code == 413
    Ticket.objects.update(issued_at=timezone.now() - timedelta(minutes=2))
    assert owner.enter(ticket).status_code == 403


def test_a_signed_out_visitor_is_refused(proxy, session, node, web_app, client):
    assert requests.get(proxy + node, timeout=60).status_code == 403
    assert requests.get(proxy + node, cookies={"slipway_proxy": "a.b"}).status_code == 403
    assert client.get(reverse("connect:open", args=[session.id])).status_code == 302
    assert web_app.requests == []


def test_another_user_is_refused_even_an_admin(
    visitor, admin, make_session, session, node, web_app
):
    other = visitor(admin).connect(make_session("host: localhost\n", user=admin))
    assert other.portal.get(reverse("connect:open", args=[session.id])).status_code == 404
    assert other.send(f"/slipway/view/{session.id}").status_code == 404
    assert other.send(node).status_code == 403
    with pytest.raises(InvalidStatus), other.socket(node):
        pass
    assert web_app.requests == []


def test_pages_of_another_origin_are_refused(owner, node, web_app):
    for origin in ("http://127.0.0.1:1", "null", None):
        with pytest.raises(InvalidStatus), owner.socket(node, origin=origin):
            pass
    assert owner.send(node, "POST", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert web_app.requests == []
    assert owner.send(node, "POST", headers={"Origin": "null", "Sec-Fetch-Site": "same-origin"}).ok


def sign_out(owner, session):
    owner.portal.post(reverse("accounts:sign_out"))


def deactivate(owner, session):
    session.user.is_active = False
    session.user.save()


def change_password(owner, session):
    session.user.set_password("another")
    session.user.save()


def end_the_session(owner, session):
    Session.objects.update(state=State.CANCELLED)


@pytest.mark.parametrize("change", [sign_out, deactivate, change_password, end_the_session])
def test_access_ends_for_open_sockets_too(owner, session, node, change):
    with owner.socket(node) as socket:
        assert owner.send(node).ok
        change(owner, session)
        with pytest.raises(ConnectionClosed, match="1008"):
            socket.recv(60)
    wait_for(lambda: owner.send(node).status_code == 403)


def test_a_silent_scheduler_ends_nothing_but_the_end_marker_does(owner, session, node):
    Session.objects.update(state=State.UNKNOWN)
    assert owner.send(node).ok
    Path(session.path("job_ended")).write_text("0\n")
    wait_for(lambda: owner.send(node).status_code == 403)


def test_connect_on_an_ended_session_leads_back_to_its_card(owner, session):
    end_the_session(owner, session)
    answer = owner.portal.get(reverse("connect:open", args=[session.id]))
    assert answer.url == session.get_absolute_url()
