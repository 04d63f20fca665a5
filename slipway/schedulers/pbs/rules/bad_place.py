from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Severity
from slipway.model.rule import Rule
from slipway.schedulers.pbs.place import ValueInPlace
from slipway.schedulers.pbs.rules import asking
from slipway.schedulers.pbs.selection import Selection

RULE = Rule(
    name="bad-place",
    why="`place` says how chunks lie on nodes: at most one of `free`, `pack`, `scatter` and "
    "`vscatter`, one of `excl`, `exclhost` and `shared`, and `group=` with the name of a "
    "resource. It cannot choose nodes by a value: `select` does that.",
    bad=asking("place=switch=10gBE"),
    good=asking("select=1:switch=10gBE"),
    adapter="pbspro",
)


def find(selection: Selection) -> Iterator[Diagnostic]:
    if (given := selection.asked.last.get("place")) is None:
        return
    fault = selection.asked.faults.get("place")
    if isinstance(fault, ValueInPlace):
        message = (
            f"place only arranges a job's chunks. It cannot ask for {fault.name}={fault.wanted}."
        )
        fix = f"Ask for it in the chunk: {selection.select_with(fault.name, fault.wanted)}"
        yield RULE.at(given.origin, "error", message, fix)
    elif fault:
        yield RULE.at(given.origin, "error", f"{given} {fault.cause}.", fault.fix)
    elif (group := selection.place.group) and selection.is_no_resource(group):
        message = f"group= takes the name of a resource, and {group} is none."
        name = selection.resource_with_value(group)
        cure = selection.select_with(name or "switch", group)
        fix = (
            f"It is a value of {name}. Ask for it in the chunk: {cure}"
            if name
            else f"If it is a value, ask for it in the chunk by its resource's name, as in {cure}"
        )
        severity: Severity = "warning" if group[0].isalpha() else "error"
        yield RULE.at(given.origin, severity, message, fix)
