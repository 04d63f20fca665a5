"""Writing connections into a submit template, as an author would have."""

import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace

from apps_catalog.access.refusals import refusal
from apps_catalog.builder.connections_read import (
    EXEMPT,
    FOLLOWS,
    WrittenConnection,
    find_connections,
    guard_for,
    is_constant,
)
from apps_catalog.builder.dialects import Dialect
from apps_catalog.builder.field_connection import SETTINGS, VALUE, FieldConnection
from apps_catalog.builder.form_state import FormState
from apps_catalog.builder.submit_text import SubmitText
from apps_catalog.text.yaml_edit import dump
from slipway.model.diagnostics import Refused
from slipway.model.form import NUMBER_WIDGETS, Field
from slipway.render.yaml.scalars import quoted

_COUNTS = ("cores", "gpus", "nodes")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# The first character of what would open a tag, in either language.
_OPENS_CODE = re.compile(r"\{(?=[{%#]|\Z)|<(?=%|\Z)")


def connect(submit: SubmitText, form: FormState, connection: FieldConnection) -> list[str]:
    """It takes the place of another field or a constant that set the same. Gives the constants."""
    connection = _completed(connection, form.fields)
    for found in find_connections(submit, form):
        if replace(found.connection, while_hidden=connection.while_hidden) == connection:
            if found.connection != connection or found.is_stale:
                set_while_hidden(submit, form, found.connection, connection.while_hidden)
            return []
    replaced = [] if connection.sets == "argument" else _make_room(submit, form, connection)
    tests, lines = spelt(submit.dialect, connection, form.fields)
    guard, mark = _guard(submit, form, connection, tests, connection.while_hidden)
    lines[-1] += mark
    submit.append(connection.parent_keys, lines, submit.dialect.conjunction.join(tests), guard)
    return replaced


def disconnect(submit: SubmitText, form: FormState, connection: FieldConnection) -> None:
    submit.remove(connection.parent_keys, _find(submit, form, connection).entries)


def set_while_hidden(
    submit: SubmitText, form: FormState, connection: FieldConnection, while_hidden: bool
) -> None:
    found = replace(_find(submit, form, connection), is_exempt=while_hidden)
    rewrite(submit, found, form, replace(connection, while_hidden=while_hidden), form)


def rewrite(
    submit: SubmitText,
    found: WrittenConnection,
    before: FormState,
    new: FieldConnection | None,
    after: FormState,
) -> None:
    """Changes no more of its lines than the new connection or the new form needs."""
    old, dialect, entries = found.connection, submit.dialect, found.entries
    if new is None:
        submit.remove(old.parent_keys, entries)
        return
    comment = submit.comment(entries[-1]).replace(FOLLOWS, "").replace(EXEMPT, "")
    tests, lines = spelt(dialect, new, after.fields)
    if (tests, lines) == spelt(dialect, old, before.fields):
        guard, mark = _guard(submit, after, new, found.tests, found.is_exempt)
        submit.guard(entries, found.guard, guard, comment + mark)
    else:
        guard, mark = _guard(submit, after, new, tests, found.is_exempt)
        lines[-1] += comment + mark
        submit.replace(old.parent_keys, entries, lines, dialect.conjunction.join(tests), guard)


def carried(
    connection: FieldConnection, before: Mapping[str, Field], after: Mapping[str, Field]
) -> FieldConnection | None:
    """What is left of it once fields have gone or changed their kind."""
    if not (field := after.get(connection.field)):
        return None
    if getattr(after.get(connection.when), "widget", "") != "check_box":
        connection = replace(connection, when="")
    if (field.widget == "check_box") == (before[field.name].widget == "check_box"):
        return connection
    try:
        is_argument = connection.sets == "argument"
        return None if is_argument else _completed(replace(connection, text=""), after)
    except Refused:
        return None


def spelt(
    dialect: Dialect, connection: FieldConnection, fields: Mapping[str, Field]
) -> tuple[list[str], list[str]]:
    """Its tests and its lines."""
    field = fields[connection.field]
    tests = [dialect.test(fields[connection.when])] if connection.when else []
    if connection.sets == "argument" or field.widget == "check_box" or not field.required:
        tests.append(dialect.test(field))
    value = dialect.value(field, "hours" if connection.sets == "hours" else None)
    if connection.sets == "argument":
        return tests, [f"- {_quoted(word, value)}" for word in _arguments(connection.text)]
    return tests, [f"{dump.inline(connection.keys[-1])}: {_scalar(connection, field, value)}"]


def _guard(
    submit: SubmitText,
    form: FormState,
    connection: FieldConnection,
    tests: Collection[str],
    is_exempt: bool,
) -> tuple[str, str]:
    """The condition that follows the field's rules, and the comment that says so."""
    if connection.while_hidden:
        return "", EXEMPT if is_exempt else ""
    guard = guard_for(submit, form, connection.field, tests)
    return guard, FOLLOWS if guard else ""


def _find(submit: SubmitText, form: FormState, connection: FieldConnection) -> WrittenConnection:
    submit.unfold(connection.parent_keys)
    for found in find_connections(submit, form):
        if replace(found.connection, while_hidden=connection.while_hidden) == connection:
            return found
    raise refusal(f"{connection.field} has no such connection any more.", "Reload the page.")


def _make_room(submit: SubmitText, form: FormState, connection: FieldConnection) -> list[str]:
    keys, constants = connection.keys, []
    submit.unfold(keys[:-1])
    while entries := submit.entries(keys):
        if not any(entries[0] in each.entries for each in find_connections(submit, form)):
            if not is_constant(submit, entries[0]):
                raise submit.by_hand(entries[0].start, f"already sets {keys[-1]} in its own way")
            constants.append(f"{keys[-1]}: {submit.written(entries[0].value)}")
        submit.remove((), entries[:1])
    return constants


def _completed(connection: FieldConnection, fields: Mapping[str, Field]) -> FieldConnection:
    sets, text = connection.sets, connection.text.strip()
    if sets not in SETTINGS:
        raise refusal(f"A field cannot set {sets}.", f"Choose from {', '.join(SETTINGS)}.")
    if (field := fields.get(connection.field)) is None:
        raise refusal(f"The form has no field {connection.field}.")
    if connection.when and getattr(fields.get(connection.when), "widget", "") != "check_box":
        raise refusal(f"{connection.when} is no check box of this form.")
    variable = connection.variable.strip() if sets == "environment" else ""
    if sets == "environment" and not _VARIABLE.fullmatch(variable):
        raise refusal(f"{variable!r} cannot name a variable.", "Use letters, digits and _.")
    if field.widget == "check_box":
        text = text or ("1" if sets in ("gpus", "environment") else "")
        if not text or VALUE in text or sets == "hours":
            fix = "Choose a number field." if sets == "hours" else "Say what it sets when ticked."
            raise refusal(f"A check box has no value that could set {SETTINGS[sets][0]}.", fix)
    elif sets == "hours" or not text:
        text = f"{VALUE}G" if sets == "memory" and field.widget in NUMBER_WIDGETS else VALUE
    elif VALUE not in text:
        text += " " + VALUE if sets == "argument" and not text.endswith("=") else VALUE
    if sets in _COUNTS and text != VALUE and not text.isdecimal():
        raise refusal(f"{text} is no number of {SETTINGS[sets][0]}.", "Give digits only.")
    return replace(connection, text=text, variable=variable)


def _arguments(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise refusal(f"{text} cannot be split into arguments: {error}.") from None


def _scalar(connection: FieldConnection, field: Field, value: str) -> str:
    if connection.sets == "hours":
        return value
    if connection.sets in _COUNTS and field.widget in (*NUMBER_WIDGETS, "check_box"):
        return connection.text.replace(VALUE, value)
    written = _quoted(connection.text, value)
    return f"[{written}]" if connection.sets == "features" else written


def _quoted(text: str, value: str) -> str:
    parts = (quoted(part)[1:-1] for part in text.split(VALUE))
    harmless = (_OPENS_CODE.sub(lambda at: f"\\x{ord(at[0]):02x}", part) for part in parts)
    return f'"{value.join(harmless)}"'
