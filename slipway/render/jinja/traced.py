"""Text that remembers which template line and which fields made each part of it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class OutputLimit(Exception):
    """The template made more text than it may."""


class Fragment(NamedTuple):
    text: str
    line: int  # 0 until the text is output
    kind: Literal["text", "value", "markup"]
    fields: tuple[str, ...] = ()
    bare: str | None = None  # how a shell script spells it outside quotes, if not as one word


class Traced(str):
    """A str that knows its fragments. Its str methods give plain text, which counts as a value."""

    _parts: list[Fragment]

    def __str__(self) -> str:
        return self


def traced(parts: list[Fragment]) -> Traced:
    text = Traced("".join(part.text for part in parts))
    text._parts = parts
    return text


def markup(text: object) -> Traced:
    """Text that is meant as YAML or shell, and is left as it is."""
    return traced([Fragment(str(text), 0, "markup")])


def parts_of(text: str) -> list[Fragment]:
    return text._parts if isinstance(text, Traced) else [Fragment(text, 0, "value")]


def join(texts: Iterable[str], limit: int) -> Traced:
    parts: list[Fragment] = []
    size = 0
    for text in texts:
        if (size := size + len(text)) > limit:
            raise OutputLimit
        parts += parts_of(text)
    return traced(parts)


def indented(text: Traced, padding: str, first: bool, blank: bool) -> Traced:
    """Indents the template's own lines. The lines inside a value are the user's, and stay."""
    parts: list[Fragment] = []
    at_start = first
    for part in text._parts:
        lines = [part.text] if part.kind == "value" else part.text.splitlines(keepends=True)
        for offset, line in enumerate(lines):
            number = part.line + offset if part.kind == "text" else part.line
            if at_start and (blank or line != "\n"):
                parts.append(Fragment(padding, number, "markup"))
            parts.append(part._replace(text=line, line=number))
            at_start = part.kind != "value" and line.endswith("\n")
    return traced(parts)


def stripped(text: Traced, characters: str | None) -> Traced:
    start, end = len(text) - len(text.lstrip(characters)), len(text.rstrip(characters))
    parts = []
    for part in text._parts:
        if kept := part.text[max(start, 0) : max(end, 0)]:
            skipped = part.text.count("\n", 0, max(start, 0)) if part.kind == "text" else 0
            parts.append(part._replace(text=kept, line=part.line + skipped))
        start, end = start - len(part.text), end - len(part.text)
    return traced(parts)
