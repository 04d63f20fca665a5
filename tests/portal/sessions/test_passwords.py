from datetime import timedelta
from pathlib import Path

import pytest
from django.core.cache import cache
from django.urls import reverse

from portal.core import sealed
from portal.sessions import actions, notes, payload, tasks
from portal.sessions.access import end_of_log
from portal.sessions.models import Session, WaitingPlan
from slipway.plan.stored import FORMAT

FILES = {
    "info.md.erb": "Sign in with <%= user_context['secret'] %>",
    "template/login.conf.erb": "<% turned = context.secret.reverse %>key=<%= turned %>\n",
}


@pytest.fixture
def session(launches, client, researcher):
    client.force_login(researcher)
    return launches.submit(files=FILES, partition="nowhere", secret="opensesame")


def part(client, name, session):
    return client.get(reverse(f"sessions:{name}", args=[session.pk])).text


def test_the_plan_is_wiped_when_a_worker_takes_it(session):
    assert not WaitingPlan.objects.exists()


def test_the_plan_is_wiped_when_it_is_cancelled_before_that(
    launches, django_capture_on_commit_callbacks
):
    cancelled, waiting = (launches.launch(secret="opensesame") for _ in range(2))
    with django_capture_on_commit_callbacks(execute=True):
        actions.cancel(cancelled)
    assert WaitingPlan.objects.get().pk == waiting.pk


def test_a_launch_that_waited_under_another_key_fails_with_that_cause(launches, settings):
    session = launches.launch(secret="opensesame")
    settings.SECRET_KEY = "another"
    tasks.submit(session.cluster)
    session.refresh_from_db()
    assert (session.state, launches.programs.calls()) == ("failed", [])
    assert "secret key" in session.reason


def test_a_waiting_plan_has_the_stored_shape_which_an_upgrade_can_read(launches):
    session = launches.launch(secret="opensesame")
    waiting = bytes(WaitingPlan.objects.get().sealed)
    stored = sealed.opened(f"waiting-plan:{session.pk}", waiting, dict)
    assert stored["format"] == FORMAT


def test_its_user_still_sees_the_command_and_notes_whole(client, session):
    assert "key:opensesame" in part(client, "command", session)
    assert "Sign in with opensesame" in part(client, "notes", session)


def test_the_cache_holds_notes_only_encrypted(session, monkeypatch):
    kept = []
    monkeypatch.setattr(cache, "set", lambda key, value, seconds: kept.append(value))
    assert "opensesame" in notes.for_card(session)[0].text
    assert kept and "opensesame" not in repr(kept)


def test_the_log_is_masked_also_where_a_template_or_the_job_encoded_the_password(session):
    Path(session.folder, "output.log").write_text("opensesame emasesnepo b3BlbnNlc2FtZQ== failed")
    assert end_of_log(session) == "******** ******** ******** failed"


def test_a_log_that_cannot_be_masked_is_not_stored_or_reported(client, session):
    Path(session.folder, "output.log").write_text("opensesame failed")
    Path(session.folder, payload.PASSWORDS_FILE).unlink()
    assert end_of_log(session) == ""
    assert "opensesame" not in part(client, "send_report", session)
    assert "are masked" in part(client, "command", session)
    assert "opensesame failed" in part(client, "log", session)


def test_the_plan_is_wiped_when_no_worker_ever_takes_it(launches):
    session = launches.launch(secret="opensesame")
    Session.objects.update(created_at=session.created_at - timedelta(hours=1))
    tasks.tick()
    assert not WaitingPlan.objects.exists()
