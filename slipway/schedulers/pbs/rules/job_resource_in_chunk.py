from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.pbs.rules import asking
from slipway.schedulers.pbs.selection import Selection

RULE = Rule(
    name="job-resource-in-chunk",
    why="A chunk holds only what a node has, such as cores and memory. What belongs to the "
    "whole job, such as `walltime`, `place` or a licence, takes an `-l` of its own.",
    bad=asking("select=1:ncpus=2:walltime=01:00:00"),
    good=asking("select=1:ncpus=2", "walltime=01:00:00"),
    adapter="pbspro",
)


def find(selection: Selection) -> Iterator[Diagnostic]:
    origin = selection.asked.origin("select")
    for name, value in (selection.in_select | selection.times_in_select).items():
        definition = selection.definition(name)
        if definition and not definition.in_chunk:
            message = f"{name} belongs to the whole job, so PBS refuses it inside select."
            fix = f'Take it out of the chunk, and add two items: "-l", "{name}={value}"'
            yield RULE.at(origin, selection.certainty(name), message, fix)
