"""The Field rows that a form's text describes."""

import math
import re
from typing import Any

from apps_catalog.models import Field
from apps_catalog.text.blanked_code import FILLER, masked
from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.limits import Limits
from slipway.render.yaml.document import NULL, Node
from slipway.render.yaml.scalars import as_text
from slipway.render.yaml.source_map import SourceMap
from slipway.render.yaml.yaml_files import plain_file, read_document, read_plain

_FORM = re.compile(r"form\.ya?ml(\.erb|\.j2)?", re.IGNORECASE)
_COLUMNS = {"widget": "widget", "label": "label", "value": "default", "help": "help"}


def is_form(path: str) -> bool:
    return bool(_FORM.fullmatch(path))


def describe(problem: Diagnostic) -> str:
    place = problem.place
    return (f"{place}: {problem.message}" if place else problem.message).replace("\0", "")


def read(app: App) -> list[Field]:
    """Raises `Refused` for a plain form that does not parse. A template is never run for this."""
    if not (path := app.find_yaml("form")):
        return []
    limits = Limits.from_environment()
    root = _root(app, path, limits)
    attributes = {name.lower(): node for name, node in root.get("attributes").entries.items()}
    rows: dict[str, Field] = {}
    for row, entry in enumerate(root.get("form").items):
        for name in (_storable(item.text) for item in entry.items if item.is_scalar):
            if name not in rows:
                rows[name] = Field(name=name, position=len(rows), row=row)
                _fill(rows[name], attributes.get(name.lower()), limits)
            if len(rows) > limits.form_fields:
                raise Refused(limits.exceeded("form_fields", f"The number of {app.name}'s fields"))
    return list(rows.values())


def _root(app: App, path: str, limits: Limits) -> Node:
    if (language := language_of(path)) is None:
        return read_plain(app, path, limits)
    file = plain_file(app, path, limits)
    if file.text is None:
        raise Refused(file.diagnostics[0])
    try:
        return read_document(SourceMap("form.yml", masked(file.text, language)), limits)[0].root
    except Refused:
        return NULL  # only its output has to be YAML


def _fill(field: Field, node: Node | None, limits: Limits) -> None:
    if node is None:
        return
    plain = _storable(node.plain())
    if not isinstance(plain, dict):
        field.fixed, field.default = True, as_text(plain)
        return
    for key, column in _COLUMNS.items():
        setattr(field, column, as_text(plain.pop(key, None)))
    if isinstance(plain.get("options"), list):
        if len(plain["options"]) > limits.field_options:
            raise Refused(limits.exceeded("field_options", f"The number of {field.name}'s options"))
        field.options = [plain_option(each) for each in plain.pop("options")]
    field.attributes = plain


def plain_option(written: Any) -> list[Any]:
    """An option in any of its spellings, as [label, value, {data-…}]."""
    parts = written if isinstance(written, list) else [written]
    texts = [as_text(part) for part in parts if not isinstance(part, dict)] or [""]
    data = {key: value for part in parts if isinstance(part, dict) for key, value in part.items()}
    return [texts[0], texts[-1], data]


def _storable(value: Any) -> Any:
    """PostgreSQL takes no NUL, and JSON no infinity."""
    match value:
        case str():
            return re.sub(f"{FILLER}{{5,}}", FILLER, value.replace("\0", ""))
        case float() if not math.isfinite(value):
            return str(value)
        case list():
            return [_storable(item) for item in value]
        case dict():
            return {_storable(key): _storable(item) for key, item in value.items()}
    return value
