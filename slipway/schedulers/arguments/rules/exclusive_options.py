from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import CommandLine
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="exclusive-options",
    why="Some options say the same thing in different ways, and the scheduler refuses a job "
    "that has two of them.",
    bad=example("--mem=4G", "--mem-per-cpu=1G"),
    good=example("--mem=4G"),
)


def find(line: CommandLine) -> Iterator[Diagnostic]:
    latest = {each.option.name: each for each in line.arguments if each.option}
    for names in line.table.exclusive:
        given = [each for name, each in latest.items() if name in names and each.value is not None]
        if len(given) > 1:
            first, second = given[:2]
            message = f"{line.table.program} refuses {first} together with {second}."
            yield RULE.at(second.origin, "error", message, "Keep only one of them.")
