from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Replacement, nearest
from slipway.model.rule import Rule
from slipway.schedulers.pbs.definitions import BUILT_IN
from slipway.schedulers.pbs.rules import asking
from slipway.schedulers.pbs.selection import Selection

RULE = Rule(
    name="unknown-resource",
    why="PBS refuses a resource that is neither built in nor defined by the site. The cluster's "
    "inventory tells which there are. Without one, only other schedulers' names are caught.",
    bad=asking("select=1:ncpus=1:gpus=1"),
    good=asking("select=1:ncpus=1:ngpus=1"),
    adapter="pbspro",
)

_MIXED_UP = {
    **dict.fromkeys(("ppn", "procs", "cpus", "cpu", "ncpu", "cores"), "ncpus"),
    **dict.fromkeys(("gpus", "ngpu"), "ngpus"),
    "memory": "mem",
    "time": "walltime",
    "wall_time": "walltime",
}


def find(selection: Selection) -> Iterator[Diagnostic]:
    asked = selection.asked
    origins = {name: given.origin for name, given in asked.last.items()}
    for name, origin in (
        origins | dict.fromkeys(selection.in_select, asked.origin("select"))
    ).items():
        meant = _MIXED_UP.get(name.lower())
        if selection.is_no_resource(name):
            message = f"This cluster has no resource {name}."
            meant = meant or nearest(name, [*BUILT_IN, *(selection.of_the_site or ())])
        elif meant and selection.definition(name) is None:
            message = f"PBS has no resource {name}, unless the site has defined one."
        else:
            continue
        if meant:
            cure = Replacement(f"{name}=", f"{meant}=")
            yield RULE.at(origin, "warning", message, f"Write: {meant}", cure)
        else:
            fix = "Remove it, or have an admin define it: slipway doctor prints the commands."
            yield RULE.at(origin, "warning", message, fix)
