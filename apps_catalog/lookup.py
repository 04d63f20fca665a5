"""The few rows that every keystroke needs. The ORM takes longer to write a query than to run it."""

from typing import TypeVar

from django.db.models import Model

_Row = TypeVar("_Row", bound=Model)


def row_with(model: type[_Row], column: str, value: object) -> _Row | None:
    """The row whose unique `column` holds this text or number. `column` is never a user's text."""
    columns = ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields)
    sql = f'SELECT {columns} FROM "{model._meta.db_table}" WHERE "{column}" = %s'
    return next(iter(model._default_manager.raw(sql, [value])), None)
