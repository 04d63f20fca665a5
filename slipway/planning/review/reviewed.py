"""A template beside its form: what the rules for Ruby and Jinja look at."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from slipway.model.app import App, language_of
from slipway.model.diagnostics import Origin, Replacement
from slipway.model.form import CHOICE_WIDGETS, Field, Form
from slipway.planning.form.definition import FormList
from slipway.render.outline import NameUse, Outline
from slipway.render.rendered import Role

NEGATIONS = ("!=", "not in")
EQUALITIES = ("==", "when", "in", *NEGATIONS)


@dataclass(frozen=True)
class Reviewed:
    app: App
    file: str
    role: Role
    form: Form
    outline: Outline
    form_list: FormList

    def uses(self, kind: str) -> Iterator[tuple[NameUse, Field]]:
        """The uses of this kind that name a field of the form."""
        for use in self.outline.uses:
            if use.kind == kind and (field := self.form.by_name.get(use.name)):
                yield use, field

    def alternatives(self, use: NameUse) -> list[object]:
        """All that the field is compared with on this line, as in `x == 1 || x == "1"`."""
        same = (
            each for each in self.outline.uses if (each.name, each.line) == (use.name, use.line)
        )
        return [
            each.literal for each in same if each.operator in EQUALITIES and each.kind == use.kind
        ]

    def origin(self, use: NameUse) -> Origin:
        return Origin(self.file, use.line, (use.name,))

    def replacement(self, use: NameUse, old: str, new: str) -> Replacement | None:
        """None unless `old` occurs just once on the line, so that the right text is replaced."""
        line = self.app.line(self.file, use.line)
        if not old:
            return None
        if line.count(old) == 1:
            return Replacement(old, new)
        # `gpu` is also part of `--gpus`: take in what stands around the word itself.
        whole_word = rf"(.{{0,3}}(?<![\w-])){re.escape(old)}((?![\w-]).{{0,3}})"
        match re.findall(whole_word, line):
            case [(before, after)] if line.count(before + old + after) == 1:
                return Replacement(before + old + after, before + new + after)
        return None


def options_can_vary(app: App, form: Form, field: Field) -> bool:
    """Whether a generated form may give another user other options or limits than these."""
    file = field.origin.file or form.file
    if not language_of(file) or file not in app.files:
        return False
    source = app.text(file)
    is_written_out = all(option.value in source for option in field.options)
    return not is_written_out or _has_code_near(source, field)


def _has_code_near(source: str, field: Field) -> bool:
    """Whether a tag stands inside the field's own attributes."""
    lines = source.split("\n")[(field.origin.line or 1) - 1 :]
    depth = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
    for number, line in enumerate(lines):
        if any(tag in line for tag in ("<%", "{%", "{{")):
            return True
        if number and line.strip() and not line.startswith(" " * (depth + 1)):
            break
    return False


def possible_values(field: Field) -> tuple[str, ...]:
    """Empty where the field can hold anything."""
    if field.widget == "check_box" and not field.fixed:
        return field.unchecked_value, field.checked_value
    if field.widget in CHOICE_WIDGETS and not (field.multiple or field.open_ended or field.fixed):
        return tuple(option.value for option in field.options)
    return ()


def is_number(literal: object) -> bool:
    return isinstance(literal, int | float) and not isinstance(literal, bool)


def outcome(use: NameUse) -> str:
    """What comes of comparing two things that are never equal."""
    if use.operator == "when":
        return "this `when` never matches it"
    return "this is always true" if use.operator in NEGATIONS else "this is never true"
