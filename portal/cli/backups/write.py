"""Making a backup, while the portal goes on."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from portal.cli.backups.tables import FORMAT, tables_after
from portal.core.errors import CannotRun

_GZIP = 16 + zlib.MAX_WBITS
_ROWS_AT_ONCE = 50  # a row may hold a whole file


def write(file: IO[bytes]) -> None:
    """Not through `GzipFile`, which would give an interrupted backup the end of a whole one."""
    packer = zlib.compressobj(level=3, wbits=_GZIP)
    with _snapshot():
        for line in _lines():
            file.write(packer.compress(json.dumps(line, default=_as_text).encode() + b"\n"))
    file.write(packer.flush())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which would keep SQLite's writers waiting and let PostgreSQL's be seen."""
    level = " ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{level}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _lines() -> Iterator[object]:
    loader = MigrationLoader(connection)
    if not (migrations := sorted(loader.applied_migrations)):
        raise CannotRun("This database is empty. Name the portal's with --data or DATABASE_URL.")
    if not loader.graph.nodes.keys() >= set(migrations):
        raise CannotRun("The database is from a newer Slipway. Back it up with that one.")
    yield {"format": FORMAT, "migrations": migrations}
    for table, model in tables_after(migrations, loader).items():
        columns = [field.attname for field in model._meta.fields]
        yield {"table": table, "columns": columns}
        yield from model._base_manager.order_by("pk").values_list(*columns).iterator(_ROWS_AT_ONCE)


def _as_text(value: object) -> str:
    """As a field's `to_python` reads it. Django's own encoder would cut off microseconds."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
