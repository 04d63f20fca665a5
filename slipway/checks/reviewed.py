"""A template beside its form: what the rules for Ruby and Jinja look at."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from slipway.app import App, language_of
from slipway.diagnostics import Origin, Replacement
from slipway.form.model import CHOICE_WIDGETS, Field, Form
from slipway.render.outline import Outline, Use
from slipway.render.rendered import Role

EQUALITIES = ("==", "!=", "when", "in")


@dataclass(frozen=True)
class Reviewed:
    app: App
    file: str
    role: Role
    form: Form
    outline: Outline

    def uses(self, kind: str) -> Iterator[tuple[Use, Field]]:
        """The uses of this kind that name a field of the form."""
        for use in self.outline.uses:
            if use.kind == kind and (field := self.form.by_name.get(use.name)):
                yield use, field

    def alternatives(self, use: Use) -> list[object]:
        """All that the field is compared with on this line, as in `x == 1 || x == "1"`."""
        same = (
            each for each in self.outline.uses if (each.name, each.line) == (use.name, use.line)
        )
        return [each.literal for each in same if each.operator in EQUALITIES]

    def origin(self, use: Use) -> Origin:
        return Origin(self.file, use.line, (use.name,))

    def replacement(self, use: Use, old: str, new: str) -> Replacement | None:
        """Only where `old` stands exactly once on the line, so that a click cannot miss."""
        lines = self.app.text(self.file).split("\n")[use.line - 1 : use.line]
        line = "".join(lines)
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

    @property
    def form_can_vary(self) -> bool:
        """Whether another user or sub-app may get other fields and options than these."""
        return bool(self.app.sub_apps or language_of(self.form.file))


def possible_values(field: Field) -> tuple[str, ...]:
    """Empty where the field can hold anything."""
    if field.widget == "check_box" and not field.fixed:
        return field.unchecked_value, field.checked_value
    if field.widget in CHOICE_WIDGETS and not (field.multiple or field.open_ended or field.fixed):
        return tuple(option.value for option in field.options)
    return ()


def is_number(literal: object) -> bool:
    return isinstance(literal, int | float) and not isinstance(literal, bool)


def outcome(use: Use) -> str:
    """What comes of comparing two things that are never equal."""
    if use.operator == "when":
        return "this `when` never matches it"
    return "this is always true" if use.operator == "!=" else "this is never true"
