"""Filters for YAML and scripts, in place of Jinja's own, which are made for HTML."""

import json
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Undefined, pass_environment
from jinja2.filters import do_indent, do_trim

from slipway.render.jinja.traced import Fragment, Traced, indented, markup, stripped, traced

# JSON leaves these as they are; YAML takes them for line breaks, or refuses them.
_NOT_FOR_YAML = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
}


def as_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, indent=indent, ensure_ascii=False, default=_plain)
    return text.translate(_NOT_FOR_YAML)


def as_words(value: Any) -> str:
    """One shell word, or one for each item of a list."""
    words = value if isinstance(value, list | tuple) else ["" if value is None else value]
    return shlex.join(map(str, words))


def _plain(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return dict(value) if isinstance(value, Mapping) else str(value)


@pass_environment
def _tojson(environment: Any, value: Any, indent: int | None = None) -> str:
    """JSON is YAML as it stands. To a shell it is text like any other."""
    text = as_json(value, indent)
    return markup(text) if environment.record.is_yaml else text


def _quote(value: Any) -> Traced:
    """It stays a value: inside quotes, as in `bash -c "…"`, it is quoted once more."""
    words = as_words(value)
    return traced([Fragment(words, 0, "value", bare=words)])


def _indent(text: str, width: int | str = 4, first: bool = False, blank: bool = False) -> str:
    if isinstance(text, Traced):
        return indented(text, width if isinstance(width, str) else " " * width, first, blank)
    return do_indent(text, width, first, blank)


def _trim(text: str, chars: str | None = None) -> str:
    return stripped(text, chars) if isinstance(text, Traced) else do_trim(text, chars)


FOR_SOURCE_FILES: dict[str, Callable[..., Any]] = {
    "safe": lambda value: markup("" if value is None else value),
    "tojson": _tojson,
    "indent": _indent,
    "trim": _trim,
    "quote": _quote,
}
