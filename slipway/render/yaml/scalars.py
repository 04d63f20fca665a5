"""Unquoted YAML scalars, typed as Ruby types them, and values written as Ruby writes them."""

import json
import re
from typing import Any

Scalar = str | int | float | bool | None

# YAML refuses these, or reads them as line breaks, even inside quotes.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(["", "~", "null"], None),
    **dict.fromkeys(["yes", "true", "on"], True),
    **dict.fromkeys(["no", "false", "off"], False),
    **dict.fromkeys([".inf", "+.inf"], float("inf")),
    "-.inf": float("-inf"),
    ".nan": float("nan"),
}
_LONGEST_NUMBER = 100
_WHOLE_NUMBERS = {
    10: re.compile(r"[-+]?(0|[1-9]([,_]?[0-9])*)"),
    8: re.compile(r"[-+]?0[0-7,_]+"),
    16: re.compile(r"[-+]?0x[,_]*[0-9a-fA-F][0-9a-fA-F,_]*"),
    2: re.compile(r"[-+]?0b[,_]*[01][01,_]*"),
}
_DECIMAL = re.compile(r"[-+]?([0-9][0-9,_]*\.[0-9]*|\.[0-9]+)([eE][-+][0-9]+)?")
_CLOCK = re.compile(r"[-+]?[0-9][0-9_]*(:[0-5]?[0-9]){1,2}(?P<fraction>\.[0-9_]*)?")
_LEADING_NUMBER = re.compile(r"\s*[-+]?[0-9](_?[0-9]){0,30}")


def typed(written: str) -> Scalar:
    """Dates and symbols, which OOD refuses, stay text."""
    if len(written) <= 5 and written.lower() in _WORDS:
        return _WORDS[written.lower()]
    if written[0] not in "0123456789+-." or len(written) > _LONGEST_NUMBER:
        return written
    digits = written.replace(",", "").replace("_", "")
    for base, pattern in _WHOLE_NUMBERS.items():
        if pattern.fullmatch(written):
            return int(digits, base)
    if _DECIMAL.fullmatch(written):
        return float(digits)
    if clock := _CLOCK.fullmatch(written):
        # The first part is always hours, so 1:30 is 5400 and not 90.
        parts = zip(digits.split(":"), (3600, 60, 1), strict=False)
        number = float if clock["fraction"] else int
        return sum(number(part) * seconds for part, seconds in parts)
    return written


def as_text(value: Any) -> str:
    """Ruby's `to_s`."""
    if isinstance(value, str):
        return value
    return "" if value is None else inspected(value)


def inspected(value: Any) -> str:
    """Ruby's `inspect`."""
    match value:
        case None:
            return "nil"
        case bool():
            return str(value).lower()
        case str():
            return json.dumps(value, ensure_ascii=False)
        case list():
            return f"[{', '.join(map(inspected, value))}]"
        case dict():
            return f"{{{', '.join(f':{key}=>{inspected(item)}' for key, item in value.items())}}}"
    return str(value)


def as_whole_number(value: Any) -> int:
    """Ruby's `to_i`: the digits that the text starts with, or else 0."""
    digits = _LEADING_NUMBER.match(as_text(value))
    return int(digits[0]) if digits else 0


def quoted(text: str) -> str:
    """In double quotes, on one line, so that YAML reads back just this text."""
    return UNPRINTABLE.sub(lambda at: f"\\u{ord(at[0]):04x}", json.dumps(text, ensure_ascii=False))
