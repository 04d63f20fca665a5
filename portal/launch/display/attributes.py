"""The HTML attributes that an app asks for on an input or an option, as far as they are safe."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.forms.utils import flatatt
from django.utils.safestring import SafeString

from slipway.model.form import Field

_HARMLESS = {
    *("accept", "autocomplete", "cols", "disabled", "inputmode", "maxlength", "minlength"),
    *("placeholder", "rows", "size", "spellcheck", "title", "wrap"),
}
_FOR_SCRIPTS = {"id", "class"}  # they could restyle the page, which form.js may do anyway
# htmx, Bootstrap and the page's own scripts act on the excepted ones.
_DATA = re.compile(r"(?!data-(?:hx-|bs-|copy$|theme-toggle$|browse$))(?:data|aria)-[\w.:-]+")
_LONGEST_CACHED = 2000  # characters; an app's attributes can be as long as its form


def asked_for(field: Field, *, runs_scripts: bool) -> dict[str, str | bool]:
    """As in OOD, they stand under `html_options` or, but for a select, among the field's keys."""
    own = {} if field.widget == "select" else field.attributes
    given = {**own, **_mapping(field, "html_options")}
    if isinstance(data := given.get("data"), Mapping):
        given |= {f"data-{key}".replace("_", "-"): value for key, value in data.items()}
    for_scripts = _FOR_SCRIPTS.intersection(given) if runs_scripts else ()
    return safe(given) | {name: str(given[name]) for name in for_scripts if given[name]}


def group_class(field: Field) -> str:
    """What form.js knows the group of label, input and help by."""
    given = _mapping(field, "wrapper").get("class") or field.attributes.get("wrapper_class")
    return str(given or "")


def safe(attributes: Mapping[str, Any]) -> dict[str, str | bool]:
    kept: dict[str, str | bool] = {}
    for key, value in attributes.items():
        name = str(key).lower()
        if name == "disabled":
            kept[name] = value not in (None, False, "false")
        elif value is not None and (name in _HARMLESS or _DATA.fullmatch(name)):
            kept[name] = _text(value)
    return kept


def as_html(attributes: Mapping[str, str | bool | None]) -> SafeString:
    pairs = tuple(attributes.items())
    size = sum(len(name) + len(str(value)) for name, value in pairs)
    return _flattened(pairs) if size <= _LONGEST_CACHED else flatatt(dict(pairs))


@lru_cache(maxsize=4096)  # a form's inputs are alike for all its users
def _flattened(pairs: tuple[tuple[str, str | bool | None], ...]) -> SafeString:
    return flatatt(dict(pairs))


def _mapping(field: Field, key: str) -> Mapping[str, Any]:
    found = field.attributes.get(key)
    return found if isinstance(found, Mapping) else {}


def _text(value: Any) -> str:
    is_structured = isinstance(value, bool | list | dict)
    return json.dumps(value, default=str, skipkeys=True) if is_structured else str(value)
