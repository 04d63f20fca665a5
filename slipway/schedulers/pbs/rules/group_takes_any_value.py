from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.model.wording import listed
from slipway.schedulers.pbs.rules import asking
from slipway.schedulers.pbs.selection import Selection

RULE = Rule(
    name="group-takes-any-value",
    why="`place=group=switch` keeps a job on nodes that share one value of `switch`, whichever "
    "that is. It is valid, but it may well give the slow switch.",
    bad=asking("select=2", "place=group=switch"),
    good=asking("select=2:switch=10gBE"),
    adapter="pbspro",
)


def find(selection: Selection) -> Iterator[Diagnostic]:
    name = selection.place.group
    if not name or selection.is_no_resource(name) or name in selection.in_select:
        return
    message = f"place=group={name} keeps the job on any one {name}, and does not choose which."
    values = selection.values_of(name)
    fix = f"To choose, ask for it in the chunk: {selection.select_with(name, 'VALUE')}"
    if values:
        fix += f", where VALUE is {listed(values, 'or')}"
    yield RULE.at(selection.asked.origin("place"), "note", message, fix)
