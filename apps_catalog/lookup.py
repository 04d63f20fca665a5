"""The few rows that a keystroke or a click waits for.

The ORM takes longer to write such a query than the database takes to run it. Here a condition is
a field's name and the value that it must hold, which may be None. A foreign key holds an id.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

_Row = TypeVar("_Row", bound=Model)
_Conversion = tuple[int, Callable[..., Any], Any]  # a position in the row, a converter, its column


def row_with(model: type[_Row], name: str, value: object) -> _Row | None:
    """The row whose unique field of that name holds this value."""
    rows = rows_with(model, **{name: value})
    return rows[0] if rows else None


def rows_with(model: type[_Row], /, **conditions: object) -> list[_Row]:
    """In no order."""
    names = _names(model)
    return [
        model.from_db(DEFAULT_DB_ALIAS, names, values)
        for values in _select(model, names, conditions)
    ]


def column_with(model: type[Model], name: str, /, **conditions: object) -> list[Any]:
    """One field of those rows."""
    return [value for [value] in _select(model, (name,), conditions)]


def update_with(model: type[Model], conditions: Mapping[str, object], /, **changes: object) -> int:
    """The number of rows that were changed."""
    database = connections[DEFAULT_DB_ALIAS]
    fields = [_field(model, name) for name in changes]
    columns = ", ".join([f'"{field.column}" = %s' for field in fields])
    stored = [field.get_db_prep_save(changes[field.name], database) for field in fields]
    where, wanted = _where(model, conditions, database)
    with database.cursor() as cursor:
        cursor.execute(f'UPDATE "{model._meta.db_table}" SET {columns} {where}', stored + wanted)
        return int(cursor.rowcount)


def _select(
    model: type[Model], names: tuple[str, ...], conditions: Mapping[str, object]
) -> list[list[Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    select, conversions = _reading(model, names)
    where, wanted = _where(model, conditions, database)
    with database.cursor() as cursor:
        cursor.execute(f"{select} {where}", wanted)
        rows = list(map(list, cursor.fetchall()))
    for values in rows:
        for position, convert, expression in conversions:
            values[position] = convert(values[position], expression, database)
    return rows


def _where(
    model: type[Model], conditions: Mapping[str, object], database: Any
) -> tuple[str, list[Any]]:
    tests, wanted = [], []
    for name, value in conditions.items():
        field = _field(model, name)
        if value is None:
            tests.append(f'"{field.column}" IS NULL')
        else:
            tests.append(f'"{field.column}" = %s')
            wanted.append(field.get_db_prep_value(value, database))
    return f"WHERE {' AND '.join(tests)}", wanted


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


@cache
def _names(model: type[Model]) -> tuple[str, ...]:
    return tuple(field.attname for field in model._meta.concrete_fields)


@cache
def _reading(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[_Conversion]]:
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = [_field(model, name) for name in names]
    conversions = [
        (position, convert, column)
        for position, column in enumerate(field.get_col(table) for field in fields)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f'SELECT {columns} FROM "{table}"', conversions
