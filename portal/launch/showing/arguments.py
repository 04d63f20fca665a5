"""A command laid out with one option to a line, each with what made it."""

import shlex
from dataclasses import dataclass
from functools import lru_cache

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from slipway.command_lines import one_option_to_a_line
from slipway.diagnostics import NOWHERE, Origin
from slipway.job import Word
from slipway.plan import Plan

_LONGEST_REMEMBERED = 400


@dataclass(frozen=True)
class ArgumentLine:
    text: str  # quoted for a shell
    fields: tuple[str, ...]
    labels: tuple[str, ...]  # of those fields
    file: str | None
    line: int | None
    added_because: str | None

    @property
    def html(self) -> SafeString:
        return _remembered_html(self) if len(self.text) <= _LONGEST_REMEMBERED else _html(self)


def argument_lines(plan: Plan) -> list[ArgumentLine]:
    if not plan.command:
        return []
    argv = plan.command.argv
    words = [*map(Word, argv[: len(argv) - len(plan.words)]), *plan.words]
    return [_line(plan, line) for line in one_option_to_a_line(words)]


def _line(plan: Plan, words: list[Word]) -> ArgumentLine:
    origins = [word.origin for word in reversed(words)]
    known = plan.form.by_name if plan.form else {}
    fields = tuple({name: None for each in origins for name in each.fields if name in known})
    place: Origin = next((each for each in origins if each.file), NOWHERE)
    return ArgumentLine(
        shlex.join(word.text for word in words),
        fields,
        tuple(known[name].label or name for name in fields),
        place.file,
        place.line,
        next(filter(None, (each.added_because for each in origins)), None),
    )


def _html(line: ArgumentLine) -> SafeString:
    return render_to_string("plan/argument.html", {"line": line})


# A keystroke changes one line of a dozen.
_remembered_html = lru_cache(maxsize=2048)(_html)
