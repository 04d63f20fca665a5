"""The Field rows of a version, as the engine reads them from the text of its form."""

import math
import re
from typing import Any

from apps_catalog.models import Field
from apps_catalog.text.blanked_code import FILLER, blanked
from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.limits import Limits
from slipway.planning.form.fields import (
    as_mapping,
    attributes_of,
    check_option_count,
    listed_rows,
    read_field,
)
from slipway.render.yaml.document import NULL, Node
from slipway.render.yaml.scalars import as_text
from slipway.render.yaml.source_map import SourceMap
from slipway.render.yaml.yaml_files import plain_file, read_document, read_plain

# The keys of a field that have a column of their own.
COLUMNS = {"widget": "widget", "label": "label", "value": "default", "help": "help"}


def describe(problem: Diagnostic) -> str:
    place = problem.place
    return (f"{place}: {problem.message}" if place else problem.message).replace("\0", "")


def read(app: App) -> list[Field]:
    """Raises `Refused` for a plain form that does not parse. A template is never run for this."""
    if not (path := app.find_yaml("form")):
        return []
    limits = Limits.from_environment()
    root = _root(app, path, limits)
    attributes = attributes_of(root)
    rows: dict[str, Field] = {}
    for row, items in enumerate(listed_rows(root, limits)):
        for name in (_storable(item.text) for item in items if item.is_scalar):
            if name not in rows:
                node = attributes.get(name.lower(), Node({}))
                check_option_count(name, node, limits)
                rows[name] = Field(name=name, position=len(rows), row=row, **_columns(name, node))
    return list(rows.values())


def _root(app: App, path: str, limits: Limits) -> Node:
    if (language := language_of(path)) is None:
        return read_plain(app, path, limits)
    file = plain_file(app, path, limits)
    if file.text is None:
        raise Refused(file.diagnostics[0])
    try:
        return read_document(SourceMap("form.yml", blanked(file.text, language)), limits)[0].root
    except Refused:
        return NULL  # only its output has to be YAML


def _columns(name: str, node: Node) -> dict[str, Any]:
    """They hold what is written, without defaults, since Django's admin edits the text by them."""
    written = _storable(node.plain())
    if not isinstance(written, dict):
        written = {"value": written}
    columns = {column: as_text(written.pop(key, None)) for key, column in COLUMNS.items()}
    options = written.pop("options") if isinstance(written.get("options"), list) else []
    return columns | {
        "fixed": read_field(name, as_mapping(node)).fixed,
        "options": [plain_option(each) for each in options],
        "attributes": written,
    }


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
