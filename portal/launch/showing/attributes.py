"""The HTML attributes that an app asks for on an input or an option, as far as they are safe."""

import json
import re
from collections.abc import Mapping
from typing import Any

from slipway.form.model import Field

_HARMLESS = {
    *("accept", "autocomplete", "cols", "disabled", "inputmode", "maxlength", "minlength"),
    *("placeholder", "rows", "size", "spellcheck", "title", "wrap"),
}
_FOR_SCRIPTS = {"id", "class"}  # they could restyle the page, which form.js may do anyway
# htmx, Bootstrap and the page's own scripts act on the excepted ones.
_DATA = re.compile(r"(?!data-(?:hx-|bs-|copy$|theme-toggle$|browse$))(?:data|aria)-[\w.:-]+")


def asked_for(field: Field, *, runs_scripts: bool) -> dict[str, str | bool]:
    """As in OOD, they may stand among the field's own keys or under `html_options`."""
    html_options = field.attributes.get("html_options")
    given = {**field.attributes, **(html_options if isinstance(html_options, Mapping) else {})}
    if isinstance(data := given.get("data"), Mapping):
        given |= {f"data-{key}".replace("_", "-"): value for key, value in data.items()}
    for_scripts = _FOR_SCRIPTS.intersection(given) if runs_scripts else ()
    return safe(given) | {name: str(given[name]) for name in for_scripts if given[name]}


def safe(attributes: Mapping[str, Any]) -> dict[str, str | bool]:
    kept: dict[str, str | bool] = {}
    for key, value in attributes.items():
        name = str(key).lower()
        if name == "disabled":
            kept[name] = value not in (None, False, "false")
        elif value is not None and (name in _HARMLESS or _DATA.fullmatch(name)):
            kept[name] = _text(value)
    return kept


def _text(value: Any) -> str:
    is_structured = isinstance(value, bool | list | dict)
    return json.dumps(value, default=str, skipkeys=True) if is_structured else str(value)
