"""Putting a backup into a database: all of it, or nothing changes."""

import gzip
import json
import zlib
from collections.abc import Iterator
from typing import IO, Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from apps_catalog.models import App
from portal.accounts.models import User
from portal.cli.backups.tables import FORMAT, tables_after
from portal.core.errors import CannotRun
from portal.sessions.models import Session, State
from slipway.model.limits import MB

_BYTES_AT_ONCE = MB
_DAMAGED = "This is not a whole backup from `slipway backup`. Nothing was changed."


def is_in_use() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model.objects.exists() for model in (User, App))


def restore(file: IO[bytes]) -> None:
    """Leaves the database at the backup's migrations."""
    lines = _lines(file)
    header, _ = next(lines, (None, 0))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise CannotRun(_DAMAGED)
    # SQLite changes tables inside a transaction only while it does not check their keys.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _drop_tables()
        tables = _create_tables([(app, name) for app, name in header["migrations"]])
        _fill(tables, lines)
        _doubt_submissions(tables)
        connection.check_constraints()
        _execute(connection.ops.sequence_reset_sql(no_style(), list(tables.values())))


def _lines(file: IO[bytes]) -> Iterator[tuple[Any, int]]:
    """Each with its size. A file that was cut short fails gzip's own check at its end."""
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed:
            for line in packed:
                yield json.loads(line), len(line)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        raise CannotRun(_DAMAGED) from None


def _drop_tables() -> None:
    """Also those of a newer Slipway, so that an upgrade can be taken back."""
    ours = ("django_", *(f"{config.label}_" for config in apps.get_app_configs()))
    drop = connection.SchemaEditorClass.sql_delete_table
    tables = [table for table in connection.introspection.table_names() if table.startswith(ours)]
    _execute([drop % {"table": connection.ops.quote_name(table)} for table in tables])


def _create_tables(migrations: list[tuple[str, str]]) -> dict[str, type[Model]]:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if not graph.nodes.keys() >= set(migrations):
        raise CannotRun("The backup is from a newer Slipway. Upgrade, then restore it.")
    plan = executor.migration_plan(graph.leaf_nodes())
    executor.migrate(
        None, [step for step in plan if (step[0].app_label, step[0].name) in migrations]
    )
    tables = tables_after(migrations, executor.loader)
    if connection.vendor == "postgresql":  # adding a key made it immediate for this transaction
        _execute(["SET CONSTRAINTS ALL DEFERRED"])
    # A migration may have added rows, which the backup holds as well.
    _execute([f"DELETE FROM {connection.ops.quote_name(table)}" for table in tables])
    return tables


def _fill(tables: dict[str, type[Model]], lines: Iterator[tuple[Any, int]]) -> None:
    rows: list[Model] = []
    waiting = 0
    for line, size in lines:
        if isinstance(line, dict) or waiting > _BYTES_AT_ONCE:
            _insert(rows)
            rows, waiting = [], 0
        if isinstance(line, dict):
            model = tables[line["table"]]
            fields = {field.attname: field for field in model._meta.fields}
            columns = [fields[name] for name in line["columns"]]
            for field in columns:  # or each row would get the time of the restore
                vars(field).update(auto_now=False, auto_now_add=False)
        else:
            cells = zip(columns, line, strict=True)
            rows.append(model(**{field.attname: field.to_python(cell) for field, cell in cells}))
            waiting += size
    _insert(rows)


def _insert(rows: list[Model]) -> None:
    if rows:
        type(rows[0])._base_manager.bulk_create(rows)


def _doubt_submissions(tables: dict[str, type[Model]]) -> None:
    """A launch that was waiting at the backup may have a job by now, so it is not resubmitted."""
    if sessions := tables.get(Session._meta.db_table):
        now = timezone.now()
        waiting = sessions._base_manager.filter(state=State.SUBMITTING, attempted_at=None)
        waiting.update(claimed_at=now, attempted_at=now)


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
