"""The few rows that a keystroke or a click waits for.

The ORM takes longer to write such a query than the database takes to run it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

_Row = TypeVar("_Row", bound=Model)
_Conversion = tuple[int, Callable[..., Any], Any]  # a position in the row, a converter, its column


def row_with(model: type[_Row], name: str, value: object) -> _Row | None:
    """The row whose unique field of that name holds this value."""
    database = connections[DEFAULT_DB_ALIAS]
    field: Any = model._meta.get_field(name)
    select, names, conversions = _reading(model)
    stored = field.get_db_prep_value(value, database)
    with database.cursor() as cursor:
        cursor.execute(f'{select} WHERE "{field.column}" = %s', [stored])
        if not (values := list(cursor.fetchone() or ())):
            return None
    for position, convert, expression in conversions:
        values[position] = convert(values[position], expression, database)
    return model.from_db(DEFAULT_DB_ALIAS, names, values)


@cache
def _reading(model: type[Model]) -> tuple[str, list[str], list[_Conversion]]:
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = model._meta.concrete_fields
    conversions = [
        (position, convert, column)
        for position, column in enumerate(field.get_col(table) for field in fields)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f'SELECT {columns} FROM "{table}"', [field.attname for field in fields], conversions
