from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Severity, nearest
from slipway.model.rule import Rule
from slipway.schedulers.arguments.rules.empty_argument import blaming_fields
from slipway.schedulers.pbs.asked import Asked

RULE = Rule(
    name="bad-nodes",
    why="Torque's `nodes` is a count or a host, then `:ppn=N`, `:gpus=N`, `:mics=N` and bare "
    "properties. Other resources, such as `mem`, stand beside it, and `ncpus` cannot.",
    bad={"submit.yml": 'script:\n  native:\n    resources:\n      nodes: "2:ncpus=28"\n'},
    good={"submit.yml": 'script:\n  native:\n    resources:\n      nodes: "2:ppn=28"\n'},
    adapter="torque",
)

_COUNTS = ("ppn", "gpus", "mics")
_MIXED_UP = {"ncpus": "ppn", "cores": "ppn", "cpus": "ppn", "procs": "ppn", "ngpus": "gpus"}
_JOB_WIDE = ("mem", "pmem", "vmem", "pvmem", "walltime")


def find(asked: Asked) -> Iterator[Diagnostic]:
    if (given := asked.last.get("nodes")) is None:
        return
    for severity, cause, fix in _faults(asked):
        found = RULE.at(given.origin, severity, f"{given} {cause}.", fix)
        yield blaming_fields(found, given.origin.fields, blank=False)


def _faults(asked: Asked) -> Iterator[tuple[Severity, str, str]]:
    if fault := asked.faults.get("nodes"):
        yield "error", fault.cause, fault.fix
    for other in sorted(asked.last.keys() & {"ncpus", "size", "mppwidth"}):
        yield "error", f"cannot be mixed with {other}", "Ask for cores with :ppn=N."
    for name, value in dict.fromkeys(p for c in asked.chunks("nodes") for p in c.resources.items()):
        if name in _COUNTS:
            if not value.isdecimal() or (name == "ppn" and not value.strip("0")):
                yield "error", f"has {name}={value}, which is no count", f"Write {name}=2."
        elif name in _JOB_WIDE:
            fix = f"Ask for {name}={value} as a resource of its own, beside nodes."
            yield "error", f"holds {name}, which belongs to the whole job", fix
        else:
            meant = _MIXED_UP.get(name) or nearest(name, _COUNTS)
            fix = f"Write {meant}={value}." if meant else f"A property is a bare word: :{value}"
            yield "error", f"has {name}=, which Torque does not know", fix
