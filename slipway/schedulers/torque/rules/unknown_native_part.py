from collections.abc import Iterator, Mapping

from slipway.model.diagnostics import Diagnostic, nearest
from slipway.model.job import Job
from slipway.model.rule import Rule
from slipway.schedulers.arguments.words import origin_of

RULE = Rule(
    name="unknown-native-part",
    why="As a mapping, Torque's `native` has three parts, each a mapping itself: `headers`, "
    "`resources` and `envvars`. Anything else never reaches the scheduler.",
    bad={"submit.yml": 'script:\n  native:\n    nodes: "2:ppn=28"\n'},
    good={"submit.yml": 'script:\n  native:\n    resources:\n      nodes: "2:ppn=28"\n'},
    adapter="torque",
)

_PARTS = ("headers", "resources", "envvars")


def find(job: Job) -> Iterator[Diagnostic]:
    for name, part in job.native.items() if isinstance(job.native, Mapping) else ():
        origin = origin_of(job, f"native.{name}")
        if name not in _PARTS:
            meant = nearest(str(name), _PARTS)
            fix = f"Write: {meant}" if meant else "Put it under resources, headers or envvars."
            yield RULE.at(origin, "warning", f"native.{name} is ignored on Torque.", fix)
        elif part is not None and not isinstance(part, Mapping):
            message = f"native.{name} must be a mapping."
            yield RULE.at(origin, "error", message, "Put each NAME: VALUE on a line below it.")
