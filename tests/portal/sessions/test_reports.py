import re
from pathlib import Path

import pytest
from django.urls import reverse

from portal.sessions.models import Report, Session
from portal.sessions.worker import remove


@pytest.fixture
def session(launches, client, researcher, author):
    session = launches.submit(partition="nowhere", secret="open-sesame")
    session.version.app.owners.add(author)
    Path(session.folder, "output.log").write_text("login with open-sesame failed")
    client.force_login(researcher)
    return session


def address(name, session):
    return reverse(f"sessions:{name}", args=[session.pk])


def test_the_user_sees_what_would_be_sent_and_nothing_is_sent_yet(client, session):
    assert "login with ******** failed" in client.get(address("send_report", session)).text
    assert not Report.objects.exists()


def test_the_owner_reads_the_plan_and_log_without_passwords_even_after_removal(
    client, session, author
):
    for _ in range(2):
        client.post(address("send_report", session), {"message": "It <b>broke"})
    remove.remove_session(session)
    client.force_login(author)

    assert client.get(reverse("sessions:list")).context["reports"] == 1
    assert address("report", session) in client.get(reverse("sessions:reports")).text
    page = client.get(address("report", session)).text
    for part in ("It &lt;b&gt;broke", "--partition nowhere", "login with ******** failed"):
        assert part in page
    assert "open-sesame" not in page

    client.post(address("close_report", session))
    assert not Report.objects.exists()


def test_an_author_who_does_not_own_the_app_reaches_nothing(client, session, make_user):
    client.post(address("send_report", session))
    client.force_login(make_user("another", "authors"))
    assert client.get(address("report", session)).status_code == 404
    for name in ("close_report", "send_report"):
        assert client.post(address(name, session)).status_code == 404


def test_only_a_failed_session_can_be_sent(client, session):
    Session.objects.update(state="running")
    assert client.post(address("send_report", session)).status_code == 404


def test_an_earlier_report_is_replaced_only_by_someone_who_has_seen_it(client, session):
    send = address("send_report", session)
    client.post(send, {"message": "First words"})
    asked = client.post(send, {"message": "From another tab"})
    assert Report.objects.get().message == "First words"
    assert "First words" in asked.text and "From another tab</textarea>" in asked.text

    [seen] = re.findall(r'name="replaces" value="([^"]+)"', asked.text)
    client.post(send, {"message": "From another tab", "replaces": seen})
    assert Report.objects.get().message == "From another tab"
