"""The mistakes that a command's arguments can hold, on any scheduler."""

from collections.abc import Callable, Iterator
from typing import Any

from slipway.model.diagnostics import Diagnostic, Origin, Severity
from slipway.schedulers.arguments.options import Argument, BadValue, CommandLine
from slipway.schedulers.arguments.rules import (
    bad_value,
    empty_argument,
    exclusive_options,
    given_twice,
    pasted_punctuation,
    stray_word,
    two_in_one_item,
    unknown_option,
)

# Only the first of these that finds a mistake is reported; the rest would repeat it.
_ABOUT_ONE = (
    pasted_punctuation.find,
    two_in_one_item.find,
    empty_argument.find,
    unknown_option.find,
    stray_word.find,
    bad_value.find,
)


def mistakes_in(line: CommandLine) -> list[Diagnostic]:
    found = []
    before: Argument | None = None
    for argument in line.arguments:
        if not _may_be_value_of(before, argument):
            answers = (find(argument, before, line.table) for find in _ABOUT_ONE)
            if mistake := next(filter(None, answers), None):
                found.append(mistake)
        before = argument
    return [*found, *given_twice.find(line), *exclusive_options.find(line)]


def _may_be_value_of(before: Argument | None, argument: Argument) -> bool:
    """Nobody knows whether an unknown option takes the next word."""
    if argument.spelling or before is None or before.option:
        return False
    if before.spelling:
        return before.text is None
    return pasted_punctuation.starts_with_long_dash(before.words[0].text)


def unreadable(
    name: str, text: str, origin: Origin, read: Callable[[str], Any], at_most: Severity = "error"
) -> Iterator[Diagnostic]:
    try:
        read(text)
    except BadValue as fault:
        severity = fault.severity if at_most == "error" else at_most
        found = bad_value.RULE.at(origin, severity, f"{name}={text} {fault.cause}.", fault.fix)
        only_a_unit = text.lower() in ("", "kb", "mb", "gb", "tb", "m", "g")
        yield empty_argument.blaming_fields(found, origin.fields, blank=only_a_unit)
