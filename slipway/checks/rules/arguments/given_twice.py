from collections.abc import Iterator

from slipway.checks.rules.arguments import example
from slipway.diagnostics import Diagnostic
from slipway.rule import Rule
from slipway.schedulers.options import Argument, CommandLine

RULE = Rule(
    name="given-twice",
    why="An option is given twice with different values, and only the last counts. Often a "
    "built-in field or a `script` key sets it first, so the user's choice is lost.",
    bad=example("--time=30", script="  wall_time: 7200\n"),
    good=example("--time=30"),
)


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
            source = f" (from {', '.join(earlier.origin.fields)})" if earlier.origin.fields else ""
            message = f"{later.option.name} is given twice: {later} replaces {earlier}{source}."
            yield RULE.at(later.origin, "warning", message, "Keep only one of them.")
