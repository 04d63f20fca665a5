from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Replacement
from slipway.model.rule import Rule
from slipway.schedulers.pbs.rules import asking
from slipway.schedulers.pbs.selection import Selection

RULE = Rule(
    name="chunk-resource-outside-select",
    why="Once a job has a `select` or a `place`, whatever a node has must stand inside a chunk. "
    "A comma ends the `select`, so resources in a chunk are joined by colons.",
    bad=asking("select=1:ncpus=2,mem=4gb"),
    good=asking("select=1:ncpus=2:mem=4gb"),
    adapter="pbspro",
)


def find(selection: Selection) -> Iterator[Diagnostic]:
    asked = selection.asked
    if (beside := asked.last.get("select") or asked.last.get("place")) is None:
        return
    for name, given in asked.last.items():
        if not selection.belongs_in_chunk(name):
            continue
        message = f"{name} is a resource of a node, so PBS refuses it beside {beside.name}."
        cure = None
        if beside.name == "select" and f"{beside},{given}" in (given.argument.text or ""):
            message += " The comma ends the select."
            cure = Replacement(f",{name}=", f":{name}=")
        fix = f"Put it in the chunk: {selection.select_with(name, given.text)}"
        yield RULE.at(given.origin, selection.certainty(name), message, fix, cure)
