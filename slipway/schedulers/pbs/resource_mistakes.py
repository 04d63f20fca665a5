"""Mistakes that a resource can hold on PBS and Torque alike."""

from collections.abc import Callable, Iterator
from typing import Any

from slipway.checks.rules.arguments import bad_value, given_twice
from slipway.checks.rules.arguments.empty_argument import blaming_fields
from slipway.diagnostics import Diagnostic, Origin, Severity
from slipway.schedulers.options import BadValue
from slipway.schedulers.pbs.asked import Asked


def unreadable(
    name: str, text: str, origin: Origin, read: Callable[[str], Any], at_most: Severity = "error"
) -> Iterator[Diagnostic]:
    try:
        read(text)
    except BadValue as fault:
        severity = fault.severity if at_most == "error" else at_most
        found = bad_value.RULE.at(origin, severity, f"{name}={text} {fault.cause}.", fault.fix)
        only_a_unit = text.lower() in ("", "kb", "mb", "gb", "tb", "m", "g")
        yield blaming_fields(found, origin.fields, blank=only_a_unit)


def repeated(asked: Asked) -> Iterator[Diagnostic]:
    for earlier in asked.every:
        later, origin = asked.last[earlier.name], earlier.origin
        if earlier.text != later.text and (origin.file or origin.fields):
            yield given_twice.replaced(later.name, earlier, later)
