"""Writing connections into a submit template, as an author would have."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from apps_catalog.builder.connection import SETTINGS, VALUE, Connection
from apps_catalog.builder.connections_read import find_connections, is_constant
from apps_catalog.builder.submit_text import SubmitText
from apps_catalog.refusals import refusal
from apps_catalog.splicing import writing
from slipway.form.model import NUMBER_WIDGETS, Field
from slipway.render.yaml_scalars import quoted

_COUNTS = ("cores", "gpus", "nodes")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# The first character of what would open a tag, in either language.
_OPENS_CODE = re.compile(r"\{(?=[{%#]|\Z)|<(?=%|\Z)")


def connect(submit: SubmitText, fields: Mapping[str, Field], connection: Connection) -> None:
    """It takes the place of a constant or another field that set the same thing."""
    connection = _completed(connection, fields)
    field, keys = fields[connection.field], connection.keys
    if any(each.connection == connection for each in find_connections(submit, fields)):
        return
    tests = [submit.dialect.test(fields[connection.when])] if connection.when else []
    if connection.sets == "argument" or field.widget == "check_box" or not field.required:
        tests.append(submit.dialect.test(field))
    condition = submit.dialect.conjunction.join(tests)
    value = submit.dialect.value(field, "hours" if connection.sets == "hours" else None)
    if connection.sets == "argument":
        words = _arguments(connection.text)
        submit.append(keys, [f"- {_quoted(word, value)}" for word in words], condition)
        return
    _make_room(submit, fields, connection)
    line = f"{writing.inline(keys[-1])}: {_scalar(connection, field, value)}"
    submit.append(keys[:-1], [line], condition)


def disconnect(submit: SubmitText, fields: Mapping[str, Field], connection: Connection) -> None:
    parent = connection.keys if connection.sets == "argument" else connection.keys[:-1]
    submit.unfold(parent)
    for found in find_connections(submit, fields):
        if found.connection == connection:
            submit.remove(parent, found.entries)
            return
    raise refusal(f"{connection.field} has no such connection any more.", "Reload the page.")


def _make_room(submit: SubmitText, fields: Mapping[str, Field], connection: Connection) -> None:
    keys = connection.keys
    submit.unfold(keys[:-1])
    while entries := submit.entries(keys):
        ours = [entry for each in find_connections(submit, fields) for entry in each.entries]
        if entries[0] not in ours and not is_constant(submit, entries[0]):
            raise submit.by_hand(entries[0].start, f"already sets {keys[-1]} in its own way")
        submit.remove((), entries[:1])


def _completed(connection: Connection, fields: Mapping[str, Field]) -> Connection:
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


def _scalar(connection: Connection, field: Field, value: str) -> str:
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
