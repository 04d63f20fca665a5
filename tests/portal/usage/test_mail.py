"""Mail, through a real SMTP server."""

import smtplib
from datetime import timedelta

import pytest
from django.utils import timezone

from apps_catalog.versions import drafts
from portal.accounts.mail import outbox
from portal.accounts.models import Mail
from portal.accounts.tasks import send_mail
from portal.sessions import mails, states
from portal.sessions.models import Session, State
from portal.sessions.states import Change

pytestmark = pytest.mark.slow

RESEARCHER = "researcher@example.org"


def becomes(session, state, reason="", **facts):
    states.apply([Change(Session.objects.get(pk=session.pk), state, reason, facts)])


def ready_after(runs, **wait):
    launched = timezone.now() - timedelta(**wait)
    session = runs.change(runs.start(), state="starting", created_at=launched)
    becomes(session, State.RUNNING, ready_at=timezone.now())
    return session


def test_ready_after_a_wait_is_told_once_with_a_link(runs, smtp, settings):
    ready_after(runs, seconds=5)
    session = ready_after(runs, minutes=30)
    becomes(session, State.UNKNOWN), becomes(session, State.RUNNING)
    send_mail(), send_mail()
    assert smtp.subjects == [(RESEARCHER, "Solver is ready")]
    assert f"{settings.SLIPWAY_ORIGIN}/sessions/{session.pk}/" in smtp.mails[0].get_content()


def test_a_failure_is_told_without_the_jobs_own_words(runs, smtp):
    runs.publish({"manifest.yml": 'name: "Solver\\nBcc: other@example.org"'})
    becomes(runs.start(), State.FAILED, "token=hunter2", end_of_log="hunter2")
    send_mail()
    [mail] = smtp.mails
    assert mail["Subject"].endswith(" failed") and not mail["Bcc"]
    assert "hunter2" not in mail.as_string()


def test_the_end_is_told_once_and_again_after_added_time(runs, smtp, later):
    session = runs.change(runs.start(), expires_at=timezone.now() + timedelta(minutes=9))
    runs.change(runs.start(), expires_at=timezone.now() + timedelta(minutes=11))
    mails.warn_of_endings(), mails.warn_of_endings(), send_mail()
    assert smtp.subjects == [(RESEARCHER, "Solver ends in 9 minutes")]
    runs.change(session, added_hours=1)  # a worker is about to ask the scheduler
    mails.warn_of_endings(), send_mail()
    assert len(smtp.mails) == 1
    runs.change(session, expires_at=session.expires_at + timedelta(hours=1))
    later(hours=1)
    mails.warn_of_endings(), send_mail()
    assert len(smtp.mails) == 2


def test_each_user_chooses_which_mails_and_where(runs, smtp, client):
    refused = client.post("/accounts/mail/", {"address": "a@b.org\nBcc: c@d.org"})
    assert refused.status_code == 422
    client.post("/accounts/mail/", {"address": "home@example.net", "kinds": ["failed"]})
    becomes(ready_after(runs, minutes=30), State.FAILED)
    send_mail()
    assert smtp.subjects == [("home@example.net", "Solver failed")]
    runs.user.refresh_from_db()
    assert runs.user.muted_mail == ["ready", "idle", "ending"]


def test_reviews_and_reports_reach_those_who_must_act(runs, smtp, client, author, admin):
    app = runs.version.app
    app.owners.add(author)
    draft = drafts.open_draft(app, author)
    drafts.set_ready(draft, author, True, "Please")
    drafts.set_ready(draft, admin, False, "Not yet")
    failed = runs.end(runs.start(), "failed")
    for _ in range(2):
        client.post(f"/sessions/{failed.pk}/report/", {"message": "It broke"})
    send_mail()
    assert smtp.subjects == [
        ("admin@example.org", "author asks for a review of Solver"),
        ("author@example.org", "admin sent your draft of Solver back"),
        ("author@example.org", "researcher reports a failure of Solver"),
    ]


def test_a_mail_waits_for_a_server_that_is_away(runs, smtp, later):
    smtp.stop()
    becomes(runs.start(), State.FAILED)
    send_mail()
    smtp.start()
    later(minutes=1)
    send_mail(), send_mail()
    assert smtp.subjects == [(RESEARCHER, "Solver failed")]


@pytest.mark.parametrize(("refusal", "arrives"), [("451 Try later", 1), ("550 No such user", 0)])
def test_a_refused_mail_holds_up_no_other(runs, smtp, later, author, refusal, arrives):
    smtp.refusals[RESEARCHER] = refusal
    becomes(runs.start(), State.FAILED), becomes(runs.start(author), State.FAILED)
    send_mail()
    assert smtp.subjects == [("author@example.org", "Solver failed")]
    smtp.refusals.clear()
    later(minutes=1)
    send_mail()
    assert len(smtp.mails) == 1 + arrives


@pytest.mark.parametrize("step", ["handle_RCPT", "handle_DATA"])
def test_a_mail_arrives_once_wherever_the_server_hangs_up(runs, smtp, later, step):
    usual, hang_ups = getattr(smtp, step), [True]

    async def hang_up_once(server, *more):
        answer = await usual(server, *more)
        if hang_ups and hang_ups.pop():
            server.transport.abort()
        return answer

    setattr(smtp, step, hang_up_once)
    becomes(runs.start(), State.FAILED)
    for _ in range(3):
        send_mail()
        later(minutes=1)
    assert not hang_ups and smtp.subjects == [(RESEARCHER, "Solver failed")]


def test_a_slow_worker_leaves_a_mail_to_the_one_that_took_it_over(runs, smtp, monkeypatch, later):
    usual = smtplib.SMTP.rcpt

    def slow(*arguments):
        monkeypatch.setattr(smtplib.SMTP, "rcpt", usual)
        later(minutes=1)
        outbox.send_waiting()
        return usual(*arguments)

    monkeypatch.setattr(smtplib.SMTP, "rcpt", slow)
    becomes(runs.start(), State.FAILED)
    send_mail()
    assert smtp.subjects == [(RESEARCHER, "Solver failed")]


def test_with_no_mail_server_nothing_is_stored_and_the_page_says_so(runs, client, settings):
    settings.SLIPWAY_MAIL_DOMAIN = "example.org"
    becomes(runs.start(), State.FAILED)
    assert Session.objects.get().state == "failed" and not Mail.objects.exists()
    assert "no mail server" in client.get("/accounts/mail/").text
