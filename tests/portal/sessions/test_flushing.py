import pytest
from django.db import connection

from portal.sessions.flushing import unflushed

NORMAL, FULL = 1, 2


def synchronous():
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA synchronous").fetchone()[0]


def test_later_commits_wait_for_the_disk_again_even_after_a_failure(transactional_db):
    with pytest.raises(KeyError), unflushed():
        assert synchronous() == NORMAL
        raise KeyError

    assert synchronous() == FULL


def test_a_rollback_journal_is_always_flushed(transactional_db, monkeypatch):
    options = connection.settings_dict["OPTIONS"]
    monkeypatch.setitem(options, "init_command", "PRAGMA journal_mode=DELETE")

    with unflushed():
        assert synchronous() == FULL
