"""Adds the quoting that ERB needs to keep a value in its YAML scalar or shell word."""

from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from apps_catalog.text.yaml_edit.positions import YamlPart, column, outline
from apps_catalog.transfer.export.ood.ruby_expressions import Ruby, Untranslatable
from slipway.model.limits import Limits
from slipway.render.jinja.shell_places import SLOT, places
from slipway.render.yaml.document import parse
from slipway.render.yaml.scalars import typed
from slipway.render.yaml.source_map import SourceMap

_IN_SHELL = {
    "bare": "shell_word[{}]",
    "double": r"""{}.to_s.gsub(/[\\"$`]/) {{ |sign| "\\#{{sign}}" }}""",
    "single": r"""{}.to_s.gsub("'") {{ "'\\''" }}""",
    "comment": r"""{}.to_s.tr("\n", " ")""",
}


@dataclass
class Slot:
    value: Ruby
    line: int
    written: str = "{}"  # the Ruby around the value

    @property
    def is_text(self) -> bool:
        return self.value.kind not in ("bool", "number", "markup")


class OutputCells:
    """A template's output with every branch taken: one cell for each character or value."""

    def __init__(self) -> None:
        self.cells: list[str | Slot] = []
        self.lines: list[int] = []
        self.statements: dict[int, list[str]] = {}  # by the cell that they stand before
        self.quote_signs: list[int] = []  # likewise

    def text(self, text: str, line: int) -> None:
        for character in text:
            self.cells.append(character)
            self.lines.append(line)
            line += character == "\n"

    def value(self, slot: Slot) -> None:
        self.cells.append(slot)
        self.lines.append(slot.line)

    def code(self, statement: str) -> None:
        self.statements.setdefault(len(self.cells), []).append(statement)

    def slots(self, start: int = 0, end: int | None = None) -> list[Slot]:
        return [cell for cell in self.cells[start:end] if isinstance(cell, Slot)]

    def as_erb(self) -> str:
        parts, quote_signs = [], set(self.quote_signs)
        for at, cell in enumerate([*self.cells, ""]):
            parts.append('"' if at in quote_signs else "")
            form = "<%- {} -%>\n" if at == 0 or self.cells[at - 1] == "\n" else "<% {} %>"
            parts += map(form.format, self.statements.get(at, ()))
            if isinstance(cell, Slot):
                cell = f"<%= {cell.written.format(cell.value.code)} %>"
            elif cell == "%" and at and self.cells[at - 1] == "<":
                cell = "%%"
            parts.append(cell)
        return "".join(parts)


def for_html(output: OutputCells) -> None:
    for slot in output.slots():
        if slot.is_text:
            slot.written = "ERB::Util.html_escape({})"


def for_shell(output: OutputCells) -> None:
    script = "".join(cell if isinstance(cell, str) else SLOT for cell in output.cells)
    for slot, place in zip(output.slots(), places(script), strict=True):
        if slot.value.kind == "number" and place.quoting == "bare":
            slot.written = _IN_SHELL["bare"]  # a blank one is still a word
        elif slot.is_text and (place.delimiters or place.quoting not in _IN_SHELL):
            reason = "no quoting keeps all text safe here; put the value in a shell variable first"
            raise Untranslatable(slot.line, reason)
        elif slot.is_text:
            slot.written = _IN_SHELL[place.quoting]


def for_yaml(output: OutputCells) -> None:
    text = "".join(cell if isinstance(cell, str) else "x" for cell in output.cells)
    try:
        parse(SourceMap("", text), Limits.from_environment())
    except yaml.YAMLError as error:
        at = min(getattr(getattr(error, "problem_mark", None), "index", 0), len(text) - 1)
        reason = "it is YAML only after it has run, so the place of each value is not known"
        raise Untranslatable(output.lines[at], reason) from None
    for slot in output.slots():
        if slot.is_text:
            slot.written = "in_quotes[{}]"  # which also keeps it inside a comment
    for keys, scalar in _scalars(outline(text), ()):
        _quote_scalar(output, text, keys, scalar)


def _scalars(
    part: YamlPart | None, keys: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], YamlPart]]:
    if part and part.kind == "scalar" and part.end > part.start:
        yield keys, part
    for entry in part.entries if part else ():
        yield from _scalars(entry.key, ())
        yield from _scalars(entry.value, (*keys, entry.name or "-"))


def _quote_scalar(output: OutputCells, text: str, keys: tuple[str, ...], scalar: YamlPart) -> None:
    slots = output.slots(scalar.start, scalar.end)
    texts = [slot for slot in slots if slot.is_text]
    is_alone = len(texts) == 1 and scalar.text == "x" and scalar.style in ("", '"', "'")
    if is_alone and (not scalar.style or (len(keys) == 2 and keys[0] == "script")):
        # Right under `script`, Jinja's blank means "not set".
        texts[0].written = "{}.presence.to_json" if keys[:-1] == ("script",) else "{}.to_json"
        output.cells[scalar.start : scalar.end] = [
            cell if isinstance(cell, Slot) else ""
            for cell in output.cells[scalar.start : scalar.end]
        ]
    elif scalar.style == "'":
        for slot in texts:
            slot.written = r"""{}.to_s.gsub("'", "''").gsub("\n", "\n\n ")"""
    elif scalar.style in ("|", ">"):
        body = text[scalar.start : scalar.end].partition("\n")[2].lstrip()
        indent = " " * column(text, scalar.end - len(body))
        for slot in texts:
            slot.written = f'{{}}.to_s.gsub(/\\R/, "\\n{indent}")'
    elif not scalar.style and (texts or _must_stay_as_written(keys, scalar, slots)):
        _put_in_quotes(output, scalar)


def _must_stay_as_written(keys: tuple[str, ...], scalar: YamlPart, slots: list[Slot]) -> bool:
    if keys[:2] != ("script", "native") or any(slot.value.kind == "markup" for slot in slots):
        return False
    return len(scalar.text) > 1 if slots else not isinstance(typed(scalar.text), str | bool)


def _put_in_quotes(output: OutputCells, scalar: YamlPart) -> None:
    inside = range(scalar.start + 1, scalar.end)
    if scalar.anchor or any(at in output.statements for at in inside):
        raise Untranslatable(output.lines[scalar.start], "this value needs double quotes around it")
    for at in range(scalar.start, scalar.end):
        if output.cells[at] in ('"', "\\"):
            output.cells[at] = f"\\{output.cells[at]}"
    output.quote_signs += [scalar.start, scalar.end]
