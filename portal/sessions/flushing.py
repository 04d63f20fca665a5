"""Commits that need not wait for the disk, since a power failure that undoes them does no harm."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def unflushed() -> Iterator[None]:
    """Others see them at once, and the next ordinary commit takes them to the disk.

    Only in SQLite's write-ahead log, where this cannot damage the file.
    """
    has_log = "journal_mode=WAL" in connection.settings_dict["OPTIONS"].get("init_command", "")
    if connection.in_atomic_block or not has_log:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            yield
        finally:
            cursor.execute("PRAGMA synchronous=FULL")
