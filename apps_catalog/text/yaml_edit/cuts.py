"""The three cuts that every edit is made of. Each takes a text and gives the new one."""

import re
from typing import Any

from apps_catalog.text.yaml_edit import dump
from apps_catalog.text.yaml_edit.positions import (
    GAP,
    YamlEntry,
    YamlPart,
    column,
    line_end,
    line_start,
    next_line,
    skip,
    starts_line,
)

_SPACES = re.compile(r"[ \t]*")
_COLON = re.compile(r"[ \t]*:")
_PROPERTIES = re.compile(r"(?:[ \t]*[&!]\S*)*")


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def replace(text: str, parent: YamlPart, entry: YamlEntry, value: Any, literal: bool) -> str:
    """Gives the entry another value. Its anchor and the comment on its line stay."""
    old = entry.value
    head, lines = dump.inline(value, old.style), list[str]()
    if entry.key and not parent.flow and not (old.flow and old.entries):
        head, lines = dump.below_key(value, literal, old.style)
    head = " ".join(filter(None, [old.anchor and f"&{old.anchor}", head]))
    if parent.flow and entry.key and old.start == old.end:  # as in {a, b: }
        return f"{text[: entry.key.end]}: {head}{text[old.end :]}"
    if parent.flow:
        return text[: old.start] + head + text[old.end :]
    sign = skip(_COLON, text, entry.key.end) if entry.key else entry.start + 1
    end = line_end(text, old.end)
    on_first_line = skip(_PROPERTIES, text, sign)
    comment = text[old.end : end]
    if text.startswith("#", skip(_SPACES, text, on_first_line)):
        comment = text[on_first_line : line_end(text, sign)]
    space = text[sign : skip(_SPACES, text, sign)] if "\n" not in text[sign : old.start] else ""
    head = (space if space and old.end > old.start else " ") + head if head else ""
    below = _lines_after(text, lines, column(text, entry.start))
    return text[:sign] + head + comment + below + text[end:]


def insert(text: str, parent: YamlPart, index: int, key: Any, value: Any, literal: bool) -> str:
    """Adds an entry to a collection that has some already."""
    if parent.flow:
        written = dump.inline(value)
        return _insert_in_flow(
            text, parent, index, written if key is None else f"{dump.inline(key)}: {written}"
        )
    lines = dump.entry(key, value, literal)
    first = parent.entries[0].start
    indent = column(text, first)
    if index == 0 and not starts_line(text, first):
        written = _lines_after(text, lines, indent).lstrip()
        return text[:first] + written + newline_of(text) + " " * indent + text[first:]
    at = line_end(text, parent.entries[index - 1].end) if index else _end_of_line_above(text, first)
    return text[:at] + _lines_after(text, lines, indent) + text[at:]


def remove(text: str, parent: YamlPart, index: int) -> str:
    """Takes an entry out of a collection that has others, or out of the top mapping."""
    entry = parent.entries[index]
    if parent.flow:
        return _remove_from_flow(text, parent, index)
    if not starts_line(text, entry.start):  # the first of `- - a` or `- a: b`
        return text[: entry.start] + text[skip(_SPACES, text, next_line(text, entry.end)) :]
    return text[: line_start(text, entry.start)] + text[next_line(text, entry.end) :]


def move_lines(text: str, entry: YamlEntry, before: YamlEntry | None, last: YamlEntry) -> str:
    """Moves an item of a block list, with the comments that stand right above it."""
    start, end = _end_of_line_above(text, entry.start), line_end(text, entry.end)
    at = _end_of_line_above(text, before.start) if before else line_end(text, last.end)
    if at <= start:
        return text[:at] + text[start:end] + text[at:start] + text[end:]
    return text[:start] + text[end:at] + text[start:end] + text[at:]


def _end_of_line_above(text: str, position: int) -> int:
    """Skips the comments right above: they speak of the line at `position`."""
    above = line_start(text, line_start(text, position) - 1)
    while above and text.startswith("#", skip(_SPACES, text, above)):
        above = line_start(text, above - 1)
    return line_end(text, above)


def _lines_after(text: str, lines: list[str], indent: int) -> str:
    newline = newline_of(text)
    return "".join(newline + (line and " " * indent + line) for line in lines)


def _insert_in_flow(text: str, parent: YamlPart, index: int, written: str) -> str:
    neighbour = parent.entries[min(index, len(parent.entries) - 1)]
    has_own_line = starts_line(text, neighbour.start)
    space = newline_of(text) + " " * column(text, neighbour.start) if has_own_line else " "
    if index < len(parent.entries):
        return f"{text[: neighbour.start]}{written},{space}{text[neighbour.start :]}"
    end = line_end(text, neighbour.end)
    if has_own_line and end < parent.end:
        comma = "" if text.startswith(",", skip(GAP, text, neighbour.end)) else ","
        return (
            f"{text[: neighbour.end]}{comma}{text[neighbour.end : end]}{space}{written}{text[end:]}"
        )
    return f"{text[: neighbour.end]},{space}{written}{text[neighbour.end :]}"


def _remove_from_flow(text: str, parent: YamlPart, index: int) -> str:
    entry = parent.entries[index]
    start, end = entry.start, entry.end
    after = skip(GAP, text, end)
    if text.startswith(",", after):
        end = skip(_SPACES, text, after + 1)
    elif text[parent.entries[index - 1].end : start].strip(" \t") == ",":
        start = parent.entries[index - 1].end
    if starts_line(text, start) and skip(GAP, text, end) > line_end(text, end):
        start, end = line_start(text, start), next_line(text, end)
    return text[:start] + text[end:]
