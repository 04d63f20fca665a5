from collections.abc import Iterator, Mapping
from typing import NamedTuple

from slipway.model.diagnostics import Diagnostic, Severity
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import CommandLine
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="job-not-followed",
    why="Some options make `sbatch`, `qsub` or `bsub` queue nothing, or keep the job's id from "
    "Slipway, so the session could never follow its job.",
    bad=example("--test-only"),
    good=example("--nodes=1"),
)


class SideEffect(NamedTuple):
    severity: Severity
    text: str  # follows the option
    fix: str = "Remove it."


QUEUES_NOTHING = SideEffect("error", "makes {program} queue no job")
WAITS = SideEffect("warning", "makes {program} stay until the job ends, so the launch times out")
TAKES_NO_SCRIPT = SideEffect("error", "cannot be used with a job script")


def find(line: CommandLine, effects: Mapping[str, SideEffect]) -> Iterator[Diagnostic]:
    """`effects` go by an option's name, or where only one value has the effect, by both."""
    for argument in line.arguments:
        shown = str(argument)
        effect = effects.get(shown)
        if argument.option and argument.option.name in effects:
            shown, effect = argument.spelling, effects[argument.option.name]
        if effect:
            message = f"{shown} {effect.text.format(program=line.table.program)}."
            yield RULE.at(argument.origin, effect.severity, message, effect.fix)
