"""A command laid out with one option to a line, each with what made it."""

import shlex
from dataclasses import dataclass
from functools import lru_cache

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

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
    groups: list[list[Word]] = []
    for word in words:
        if groups and _is_value_of(groups[-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [_line(plan, group) for group in groups]


def _is_value_of(group: list[Word], word: Word) -> bool:
    option = group[0]
    is_open = len(group) == 1 and option.text.startswith("-") and "=" not in option.text
    reasons = {option.origin.added_because, word.origin.added_because}
    # Slipway may add to an app's value; a word that it adds after an app's flag is no value.
    is_foreign = len(reasons) > 1 and word.origin.file is None and option.origin != NOWHERE
    return is_open and not word.text.startswith("-") and not is_foreign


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
