"""Manage > Usage and `slipway usage`."""

import argparse
import csv
from datetime import UTC, datetime, timedelta

import pytest

from portal.cli.commands import usage as command
from portal.sessions.models import Session
from portal.sessions.worker.remove import clean_up
from portal.usage import ledger
from portal.usage.models import LedgerEntry

MARCH = datetime(2025, 3, 10, tzinfo=UTC)


@pytest.fixture
def history(runs, make_user):
    """Eight cores for two hours each. Only the first was measured, and the last failed."""

    def ran(session, launched, wait, **columns):
        started = launched + timedelta(seconds=wait)
        times = {"created_at": launched, "started_at": started}
        runs.change(session, **times, ended_at=started + timedelta(hours=2), **columns)
        return started

    measured = runs.finished({"gpus": "1"}, seconds=7200, cores=2)
    type(measured.usage).objects.update(run_started_at=ran(measured, MARCH, 10))
    other = make_user("other", "physics", "=cmd", "authors")
    ran(runs.start(other), MARCH, 30, state="completed")
    ran(runs.start(other), MARCH + timedelta(days=31), 500, state="failed")
    return other


@pytest.fixture
def usage(capsys):
    def run(*words):
        command.add_arguments(parser := argparse.ArgumentParser())
        assert command.run(parser.parse_args(words)) == 0
        printed = capsys.readouterr().out
        return list(csv.DictReader(printed.splitlines())) if "--csv" in words else printed

    return run


def test_it_sums_what_was_asked_for_and_used_and_leaves_the_unknown_blank(history, usage):
    march, april = usage("--by", "app, Month", "--csv")
    assert march == {
        "app": "solver",
        "month": "2025-03",
        "sessions": "2",
        "users": "2",
        "failures": "0",
        "median_wait_seconds": "20",
        "core_hours_asked": "32.0",
        "core_hours_used": "4.0",
        "gpu_hours_asked": "2.0",
        "gpu_hours_used": "",
        "measured_sessions": "1",
        "core_hours_unmeasured": "16.0",
        "gpu_hours_unmeasured": "2.0",
    }
    assert (april["failures"], april["core_hours_used"]) == ("1", "")
    assert usage("--by", "month", "--since", "2025-04-01", "--csv")[0]["month"] == "2025-04"
    assert usage().splitlines()[-1].split()[:5] == ["all", "3", "2", "1", "30"]


def test_a_session_counts_in_each_group_and_no_name_is_a_formula(history, usage):
    sessions = {row["group"]: row["sessions"] for row in usage("--by", "group", "--csv")}
    assert (sessions["physics"], sessions["'=cmd"]) == ("2", "2") and "authors" not in sessions


@pytest.mark.parametrize("is_entered", [True, False])
def test_the_figures_stay_when_the_sessions_are_deleted(history, usage, settings, is_entered):
    before = usage("--by", "app,group,month", "--csv")
    if is_entered:
        assert not ledger.enter_ended() and LedgerEntry.objects.count() == 3
    settings.SLIPWAY_KEEP_SESSIONS_DAYS = 1
    clean_up()
    assert not Session.objects.exists()
    assert usage("--by", "app,group,month", "--csv") == before


def test_a_live_session_counts_up_to_now(runs, usage):
    runs.start()
    assert not ledger.enter_ended() and not LedgerEntry.objects.exists()
    assert float(usage("--csv")[0]["core_hours_asked"]) == pytest.approx(8 / 6, rel=0.1)


def test_a_job_whose_end_was_seen_days_late_counts_up_to_its_time_limit(runs, usage, later):
    session = runs.start()
    runs.change(session, expires_at=session.started_at + timedelta(hours=4))
    later(days=3)
    runs.end(session)
    assert usage("--csv")[0]["core_hours_asked"] == "32.0"


def test_owners_see_their_own_apps_alone(history, runs, client, author):
    def seen():
        listed = client.get("/sessions/all/").context["page"]
        return client.get("/manage/usage/?days=all").context["summary"].total.sessions, len(listed)

    client.force_login(author)
    assert seen() == (0, 0)
    runs.version.app.owners.add(author)
    assert seen() == (3, 3)
    assert "cancel-many" not in client.get("/sessions/all/").text
    assert "Pause" not in client.get("/sessions/all/").text
    assert client.get("/manage/usage/?days=all&by=user&csv=1").text.startswith("user,sessions,")
