"""The few rows that a keystroke or a click waits for.

The ORM takes longer to write such a query than the database takes to run it. Conditions are spelt
as in `filter`, but only `name`, `name__in` and `name__gt`. A foreign key holds an id. No `save`
method runs, and no signal is sent.
"""

from collections.abc import Callable, Mapping, Sized
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

_Row = TypeVar("_Row", bound=Model)
_OPERATORS = {"": "=", "in": "IN", "gt": ">"}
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
        for values in values_with(model, names, conditions)
    ]


def column_with(model: type[Model], name: str, /, **conditions: object) -> list[Any]:
    """One field of those rows."""
    return [value for [value] in values_with(model, (name,), conditions)]


def values_with(
    model: type[Model], names: tuple[str, ...], conditions: Mapping[str, object]
) -> list[list[Any]]:
    """Some fields of those rows."""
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


def insert(row: Model) -> None:
    """The row is not told an id that the database gives it."""
    database, meta = connections[DEFAULT_DB_ALIAS], row._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join([f'"{field.column}"' for field in fields])
    stored = [field.get_db_prep_save(field.pre_save(row, True), database) for field in fields]
    with database.cursor() as cursor:
        cursor.execute(f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {_holes(stored)}', stored)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def _where(
    model: type[Model], conditions: Mapping[str, Any], database: Any
) -> tuple[str, list[Any]]:
    tests, wanted = [], []
    for condition, value in conditions.items():
        name, _, kind = condition.partition("__")
        field = _field(model, name)
        if value is None:
            tests.append(f'"{field.column}" IS NULL')
            continue
        given = value if kind == "in" else [value]
        tests.append(f'"{field.column}" {_OPERATORS[kind]} {_holes(given)}')
        wanted += [field.get_db_prep_value(each, database) for each in given]
    return f"WHERE {' AND '.join(tests)}", wanted


def _holes(values: Sized) -> str:
    return f"({', '.join(['%s'] * len(values))})"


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
