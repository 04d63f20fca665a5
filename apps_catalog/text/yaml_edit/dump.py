"""Values as YAML that Ruby and PyYAML both read back unchanged."""

import json
import re
from dataclasses import dataclass
from typing import Any

from slipway.render.yaml.scalars import quoted, typed

_PLAIN = re.compile(r"[A-Za-z_/]([A-Za-z0-9_ ./()+-]*[A-Za-z0-9_./()+-])?")
_INDENT = "  "


@dataclass(frozen=True)
class Verbatim:
    """YAML that is already written, such as an alias."""

    text: str


def inline(value: Any, style: str = "") -> str:
    """On one line, and safe inside brackets. A text keeps the `style` of quote that it had."""
    match value:
        case Verbatim():
            return value.text
        case str() if style == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        case str():
            is_plain = style != '"' and _PLAIN.fullmatch(value) and typed(value) == value
            return value if is_plain else quoted(value)
        case list():
            return f"[{', '.join(map(inline, value))}]"
        case dict():
            return f"{{{', '.join(f'{inline(k)}: {inline(v)}' for k, v in value.items())}}}"
        case float():
            return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))  # YAML's floats need their point
    return json.dumps(value)


def below_key(value: Any, literal: bool, style: str = "") -> tuple[str, list[str]]:
    """What follows a key's colon, and the lines below it, indented from the key's column."""
    if isinstance(value, dict) and value:
        lines = [line for key, item in value.items() for line in entry(key, item, literal)]
        return "", _indented(lines)
    if isinstance(value, list) and value:
        return "", _indented([f"- {inline(item)}" for item in value])
    if literal and isinstance(value, str) and _reads_well_as_block(value):
        return "|" if value.endswith("\n") else "|-", _indented(value.splitlines())
    return inline(value, style), []


def entry(key: str | Verbatim | None, value: Any, literal: bool) -> list[str]:
    """The lines of a mapping's entry or, with no key, of a list's item."""
    if key is None:
        return [f"- {inline(value)}"]
    head, lines = below_key(value, literal)
    return [f"{inline(key)}: {head}".rstrip(), *lines]


def _reads_well_as_block(text: str) -> bool:
    return "\n" in text and not text[0].isspace() and text.replace("\n", "").isprintable()


def _indented(lines: list[str]) -> list[str]:
    return [line and _INDENT + line for line in lines]
