from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.arguments.rules.empty_argument import blaming_fields
from slipway.schedulers.pbs.rules import asking
from slipway.schedulers.pbs.selection import Selection

RULE = Rule(
    name="bad-select",
    why="A `select` is one or more chunks joined by `+`. Each is a count of at least 1, then "
    "`:NAME=VALUE` for each resource. PBS refuses anything else with only "
    '"Illegal attribute or resource value".',
    bad=asking("select=1:ncpus="),
    good=asking("select=1:ncpus=4"),
    adapter="pbspro",
)


def find(selection: Selection) -> Iterator[Diagnostic]:
    fault = selection.asked.faults.get("select")
    if fault and not selection.times_in_select:
        given = selection.asked.last["select"]
        found = RULE.at(given.origin, "error", f"{given} {fault.cause}.", fault.fix)
        yield blaming_fields(found, given.origin.fields, blank=False)
