"""A field's options as lines of text: `Label | value`, or one word for both."""

from collections.abc import Sequence
from typing import Any

from apps_catalog.versions.field_rows import plain_option


def as_text(options: Sequence[Any]) -> str:
    return "\n".join(_line(*plain_option(each)) for each in options)


def read(text: str, options: Sequence[Any]) -> list[list[str]]:
    """A line that was not touched keeps its option, even one that holds a bar or spaces."""
    known = {_line(*option): option[:2] for option in map(plain_option, options)}
    return [known.get(line) or _option(line) for line in text.splitlines() if line.strip()]


def _line(label: str, value: str, rules: object) -> str:
    # With both written out, changing one of them keeps the option's rules.
    line = label if label == value and label.strip() and not rules else f"{label} | {value}"
    return " ".join(line.splitlines())


def _option(line: str) -> list[str]:
    label, bar, value = line.partition("|")
    return [label.strip(), (value if bar else label).strip()]
