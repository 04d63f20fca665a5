"""Where each part of a YAML text is written. Unlike a loaded document, it keeps aliases apart."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

GAP = re.compile(r"(?>(?:\s|#[^\r\n]*)*)")
_ANCHOR_OR_TAG = re.compile(r"(?>(?:[&!][^\s,\[\]{}]*+[ \t]*+)*)")


@dataclass(eq=False)
class YamlPart:
    kind: Literal["scalar", "alias", "list", "mapping"]
    start: int
    end: int  # just after its last character, before any comment or blank line
    text: str = ""  # of a scalar
    style: str = ""  # a scalar's quote or block sign
    flow: bool = False  # a collection in brackets or braces, or inside one
    anchor: str | None = None
    entries: list["YamlEntry"] = field(default_factory=list)

    def find(self, step: str | int) -> "YamlEntry | None":
        """Of two equal keys, the later one, as YAML has it."""
        if isinstance(step, int):
            return self.entries[step] if self.kind == "list" and step < len(self.entries) else None
        return next((each for each in reversed(self.entries) if each.name == step), None)


@dataclass(eq=False)
class YamlEntry:
    start: int  # at its key, or at its dash
    key: YamlPart | None
    value: YamlPart

    @property
    def name(self) -> str | None:
        return self.key.text if self.key else None

    @property
    def end(self) -> int:
        return self.value.end


def outline(text: str) -> YamlPart | None:
    """None for a text with no value. The caller has made sure that it parses within the limits."""
    events = yaml.CSafeLoader(text)
    events.get_event()
    if not isinstance(events.get_event(), yaml.DocumentStartEvent):
        return None
    root = _part(text, events)
    return None if root.kind == "scalar" else root


def skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Where the line break starts."""
    return skip(re.compile(r"[^\r\n]*"), text, position)


def next_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def column(text: str, position: int) -> int:
    return position - line_start(text, position)


def starts_line(text: str, position: int) -> bool:
    return not text[line_start(text, position) : position].strip()


def _part(text: str, events: yaml.CSafeLoader) -> YamlPart:
    event: Any = events.get_event()
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, yaml.AliasEvent):
        return YamlPart("alias", start, end)
    if isinstance(event, yaml.ScalarEvent):
        end = start + len(text[start:end].rstrip(" \t\r\n"))
        return YamlPart("scalar", start, end, event.value, event.style or "", anchor=event.anchor)
    is_list = isinstance(event, yaml.SequenceStartEvent)
    part = YamlPart("list" if is_list else "mapping", start, end, anchor=event.anchor)
    part.flow = bool(event.flow_style)
    position = skip(_ANCHOR_OR_TAG, text, start)
    while not isinstance(events.peek_event(), yaml.CollectionEndEvent):
        key = None if is_list else _part(text, events)
        value = _part(text, events)
        dash = skip(GAP, text, position) if is_list and not part.flow else value.start
        part.entries.append(YamlEntry(key.start if key else dash, key, value))
        position = value.end
    closing: Any = events.get_event()
    is_closed = closing.end_mark.index > closing.start_mark.index and part.flow
    part.end = closing.end_mark.index if is_closed else position
    return part
