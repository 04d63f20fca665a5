from collections.abc import Iterator
from typing import Protocol

from slipway.model.diagnostics import Diagnostic, Origin
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import Argument, CommandLine
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="given-twice",
    why="An option is given twice with different values, and only the last counts. Often a "
    "built-in field or a `script` key sets it first, so the user's choice is lost.",
    bad=example("--time=30", script="  wall_time: 7200\n"),
    good=example("--time=30"),
)


class _Given(Protocol):
    """An argument, a resource or a line, which `str` shows as it was written."""

    @property
    def origin(self) -> Origin: ...


def find(line: CommandLine) -> Iterator[Diagnostic]:
    seen: dict[str, Argument] = {}
    for later in line.arguments:
        if later.option is None or later.option.repeats:
            continue
        earlier = seen.get(later.option.name)
        seen[later.option.name] = later
        if earlier is None or not (earlier.origin.file or earlier.origin.fields):
            continue  # an app may override what Slipway sets by default
        if earlier.value != later.value and earlier.text:
            yield replaced(later.option.name, earlier, later)


def replaced(name: str, earlier: _Given, later: _Given) -> Diagnostic:
    source = f" (from {', '.join(earlier.origin.fields)})" if earlier.origin.fields else ""
    message = f"{name} is given twice: {later} replaces {earlier}{source}."
    return RULE.at(later.origin, "warning", message, "Keep only one of them.")
