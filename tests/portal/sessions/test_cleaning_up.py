from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from portal.sessions import tasks
from portal.sessions.models import Session
from portal.sessions.worker import remove


@pytest.mark.parametrize(
    ("facts", "days_ago", "kept_days", "is_kept"),
    [
        ({"state": "completed"}, 31, 30, False),
        ({"state": "completed"}, 29, 30, True),
        ({"state": "completed"}, 999, 0, True),
        ({"state": "unknown"}, 999, 30, True),
        ({"state": "failed", "stop_wanted": True}, 999, 30, True),
    ],
)
def test_only_old_sessions_whose_job_is_over_are_cleaned_up(
    launches, settings, facts, days_ago, kept_days, is_kept
):
    settings.SLIPWAY_KEEP_SESSIONS_DAYS = kept_days
    session = launches.submit(partition="nowhere")
    Session.objects.update(ended_at=timezone.now() - timedelta(days=days_ago), **facts)
    tasks.clean_up()
    assert Session.objects.exists() == Path(session.folder).exists() == is_kept


def test_clean_up_keeps_what_the_job_wrote_and_no_password(launches, settings):
    settings.SLIPWAY_KEEP_SESSIONS_DAYS = 30
    folder = Path(launches.submit(partition="nowhere", secret="open-sesame").folder)
    for name in ("result.csv", "output.log", "connection.yml"):
        (folder / name).write_text("42")
    Session.objects.update(ended_at=timezone.now() - timedelta(days=31))
    tasks.clean_up()
    assert not Session.objects.exists()
    assert {each.name for each in folder.iterdir()} == {"result.csv", "output.log"}


def test_clean_up_keeps_a_file_that_took_a_deleted_ones_name_after_remove(launches, settings):
    settings.SLIPWAY_KEEP_SESSIONS_DAYS = 30
    files = {"template/login.conf.erb": "<%= context.secret %>"}
    session = launches.submit(files=files, partition="nowhere", secret="open-sesame")
    Path(session.folder, "result.csv").touch()
    remove.remove_session(session)
    (own := Path(session.folder, "login.conf")).write_text("mine")
    Session.objects.update(ended_at=timezone.now() - timedelta(days=31))
    tasks.clean_up()
    assert own.exists() and not Session.objects.exists()
