import pytest
from django.db.utils import ConnectionHandler

from portal.sessions import flushing

NORMAL, FULL = 1, 2


@pytest.fixture
def use_journal(tmp_path, monkeypatch, django_db_blocker):
    """A database apart, since the suite's own never waits for the disk and must keep its log."""

    def use(mode):
        database = {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": tmp_path / "own.sqlite3",
            "OPTIONS": {"init_command": f"PRAGMA journal_mode={mode}"},
        }
        monkeypatch.setattr(
            flushing, "connection", ConnectionHandler({"default": database})["default"]
        )

    with django_db_blocker.unblock():
        yield use
        flushing.connection.close()


def synchronous():
    with flushing.connection.cursor() as cursor:
        return cursor.execute("PRAGMA synchronous").fetchone()[0]


def test_later_commits_wait_for_the_disk_again_even_after_a_failure(use_journal):
    use_journal("WAL")

    with pytest.raises(KeyError), flushing.unflushed():
        assert synchronous() == NORMAL
        raise KeyError

    assert synchronous() == FULL


def test_a_rollback_journal_is_always_flushed(use_journal):
    use_journal("DELETE")

    with flushing.unflushed():
        assert synchronous() == FULL
