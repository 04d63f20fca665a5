from datetime import timedelta

import pytest
from django.utils import timezone

from portal.cli.doctor import machine
from portal.sessions import tasks
from portal.sessions.models import Turn

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _no_broker(monkeypatch):
    monkeypatch.setattr(tasks, "send", lambda *message: None)


def test_a_portal_that_was_never_started_is_no_failure(settings):
    settings.SLIPWAY_SITE = True
    finding = machine.workers()
    assert (finding.ok, finding.text) == (True, "No worker and beat have run yet.")


def test_a_tick_shows_that_a_worker_and_beat_run():
    tasks.tick()
    assert machine.workers().text == "A worker and beat are running."


@pytest.mark.parametrize("is_site", [True, False])
def test_only_a_site_must_keep_them_running_while_nobody_needs_them(settings, is_site):
    settings.SLIPWAY_SITE = is_site
    tasks.tick()
    Turn.objects.update(taken_at=timezone.now() - timedelta(minutes=5))
    finding = machine.workers()
    assert "last ran 5" in finding.text
    assert (finding.ok, "Start" in finding.cure) == (not is_site, is_site)
