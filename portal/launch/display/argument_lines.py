"""A command laid out with one option to a line, each with what made it."""

import shlex
from collections.abc import Mapping
from typing import NamedTuple

from slipway.model.form import Field
from slipway.model.job import Word, one_option_to_a_line
from slipway.plan import Plan


class ArgumentLine(NamedTuple):
    text: str  # quoted for a shell
    fields: tuple[str, ...]
    labels: tuple[str, ...]  # of those fields
    file: str | None
    line: int | None
    added_because: str | None


def argument_lines(plan: Plan) -> list[ArgumentLine]:
    if not plan.command:
        return []
    argv, known = plan.command.argv, plan.form.by_name if plan.form else {}
    words = [*map(Word, argv[: len(argv) - len(plan.words)]), *plan.words]
    return [_line(line, known) for line in one_option_to_a_line(words)]


def _line(words: list[Word], known: Mapping[str, Field]) -> ArgumentLine:
    """Where the option and its value differ in origin, the value's counts."""
    labels: dict[str, str] = {}
    file = line = added_because = None
    for word in reversed(words):
        origin = word.origin
        for name in origin.fields:
            if name in known:
                labels[name] = known[name].label or name
        if origin.file and not file:
            file, line = origin.file, origin.line
        added_because = added_because or origin.added_because
    text = shlex.join([word.text for word in words])
    return ArgumentLine(text, tuple(labels), tuple(labels.values()), file, line, added_because)
