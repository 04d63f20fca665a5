"""`slipway backup` and `slipway restore`, on real SQLite and PostgreSQL."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from tests.services.portal import DATABASE
from tests.services.waiting import wait_for

BINARY = bytes(range(256))
APP = {"form.yml": "cluster: local\nform: []\n", "template/script.sh": "#!/bin/sh\n", "é": BINARY}


@pytest.fixture(scope="module")
def original(start_module_portal):
    """A portal on SQLite with two versions of an app and a session, backed up while it runs."""
    portal = start_module_portal()
    portal.import_app("solver", APP)
    portal.api("POST", "sessions", json={"app": "solver"}).raise_for_status()

    def measured():
        ended = portal.api("GET", "sessions?state=completed").json()["items"]
        return [each for each in ended if each["usage"]["sampled_at"]]

    portal.sessions_before = wait_for(measured)
    portal.import_app("solver", APP | {"README": "The second version\n"})
    portal.backup = portal.folder / "backup.gz"
    portal.slipway("backup", portal.backup)
    return portal


@pytest.fixture(params=["sqlite", "postgresql"])
def portal(request, postgres, start_portal):
    """An empty one on each database, not started."""
    environment = {"DATABASE_URL": postgres.url} if request.param == "postgresql" else {}
    return start_portal(environment=environment, started=False)


def _tables(path):
    tables = {}
    for line in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()[1:]):
        if isinstance(line, dict):
            rows = tables[line["table"]] = []
            columns = line["columns"]
        else:
            rows.append(dict(zip(columns, line, strict=True)))
    return tables


def _assert_same_but_for_the_restore(portal, backup):
    portal.slipway("backup", portal.folder / "again.gz")
    before, after = _tables(backup), _tables(portal.folder / "again.gz")
    assert after["apps_catalog_auditentry"].pop()["action"] == "restore backup"
    assert after.keys() == before.keys()
    for table, rows in before.items():
        assert len(after[table]) == len(rows) and all(row in after[table] for row in rows), table


def test_everything_moves_to_postgresql_and_back(original, postgres, start_portal):
    assert original.backup.stat().st_mode & 0o777 == 0o600
    moved = start_portal(environment={"DATABASE_URL": postgres.url}, started=False)
    moved.slipway("migrate")
    moved.slipway("restore", original.backup)
    _assert_same_but_for_the_restore(moved, original.backup)

    back = start_portal(started=False)
    back.slipway("restore", moved.folder / "again.gz")
    _assert_same_but_for_the_restore(back, moved.folder / "again.gz")

    moved.start()
    assert moved.api("GET", "sessions").json()["items"] == original.sessions_before
    moved.slipway("export", "solver", moved.folder / "first", "--version", 1)
    assert (moved.folder / "first/é").read_bytes() == BINARY
    assert "version 3" in moved.import_app("solver", APP)


def test_a_database_in_use_is_replaced_only_when_asked_and_by_a_whole_backup(original, portal):
    portal.add_user("newcomer")
    assert "--replace" in portal.slipway("restore", original.backup, status=1)
    (cut := portal.folder / "cut.gz").write_bytes(original.backup.read_bytes()[:-20])
    assert "not a whole backup" in portal.slipway("restore", cut, "--replace", status=1)
    assert portal.slipway("token", "--user", "newcomer")
    portal.slipway("restore", original.backup, "--replace")
    _assert_same_but_for_the_restore(portal, original.backup)


def test_a_launch_that_waited_in_the_backup_is_not_submitted_again(original, start_portal):
    portal = start_portal(started=False)
    portal.slipway("restore", original.backup)
    wait = "state='submitting', job_id='', claimed_at=NULL, attempted_at=NULL"
    with closing(sqlite3.connect(portal.data / "slipway.sqlite3")) as database, database:
        database.execute(f"UPDATE launches_session SET {wait}")
    portal.slipway("backup", portal.folder / "waiting.gz")
    portal.slipway("restore", portal.folder / "waiting.gz", "--replace")
    claim = "from portal.sessions import states; print(states.claim_next('local'))"
    assert portal.slipway("manage", "shell", "--no-imports", "-c", claim) == "None"


def test_a_running_portal_is_not_restored_over(original):
    assert "in use" in original.slipway("restore", original.backup, "--replace", status=1)


def test_a_wrong_data_folder_does_not_overwrite_a_good_backup(start_portal):
    portal = start_portal(started=False)
    (earlier := portal.folder / "backup.gz").write_text("earlier")
    assert "is empty" in portal.slipway("backup", earlier, status=1)
    assert earlier.read_text() == "earlier"


def test_sessions_come_whole_through_every_migration(original, portal):
    portal.slipway("restore", original.backup)
    portal.slipway("manage", "migrate", "launches", "0001")
    portal.slipway("backup", first := portal.folder / "first.gz")

    portal.slipway("migrate")
    portal.slipway("backup", now := portal.folder / "now.gz")

    [before], [after] = (_tables(each)["launches_session"] for each in (original.backup, now))
    # The first migration has no place for them. Which are filled depends on when a poll ran.
    later_columns = before.keys() - _tables(first)["launches_session"][0].keys()
    assert {name for name in before if before[name] != after[name]} <= later_columns
    assert _tables(first)["launches_session"][0].items() <= after.items()


def test_a_step_from_the_first_migration_is_still_undone(portal):
    portal.import_app("solver", APP)
    portal.add_user("keeper", role="admin")

    def with_draft(code):
        opening = (
            "from apps_catalog import models\n"
            "from apps_catalog.versions import draft_files, drafts\n"
            "from portal.accounts.models import User\n"
            "user = User.objects.get(username='keeper')\n"
            "draft = drafts.open_draft(models.App.objects.get(slug='solver'), user)\n"
        )
        return portal.slipway("manage", "shell", "--no-imports", "--command", opening + code)

    with_draft("draft_files.save_text(draft, draft.revision, 'notes', 'typed')")
    portal.slipway("manage", "migrate", "apps_catalog", "0001")
    portal.slipway("migrate")

    undo = "drafts.undo(draft, draft.revision); print(draft.based_on, drafts.has_changes(draft))"
    assert "solver, version 1 False" in with_draft(undo)


def test_an_older_database_is_backed_up_and_upgraded_and_its_backup_restored(start_portal):
    site, other = (start_portal(environment={"SLIPWAY_SITE": "1"}, started=False) for _ in "ab")
    site.import_app("solver", APP)
    site.slipway("manage", "migrate", "launches", "zero")  # as before there were sessions
    assert "slipway migrate" in site.slipway("export", "solver", site.folder / "app", status=1)
    site.slipway("backup", older := site.folder / "older.gz")
    assert "launches_session" not in _tables(older)

    site.slipway("migrate")
    other.slipway("restore", older)
    for upgraded in (site, other):
        upgraded.slipway("export", "solver", upgraded.folder / "app")
        assert (upgraded.folder / "app/é").read_bytes() == BINARY


def test_a_newer_database_is_refused_until_an_older_backup_replaces_it(original, start_portal):
    portal = start_portal(started=False)
    portal.slipway("migrate")
    with closing(sqlite3.connect(portal.data / DATABASE)) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) "
            "VALUES ('clusters', '9999_later', '2030-01-01')"
        )
    for command in (["migrate"], ["token"], ["backup", portal.folder / "newer.gz"]):
        assert "from a newer Slipway" in portal.slipway(*command, status=1)
    portal.slipway("restore", original.backup, "--replace")
    assert "up to date" in portal.slipway("migrate")
