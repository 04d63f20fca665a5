from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.pbs.chunks import Chunk
from slipway.schedulers.pbs.rules import asking
from slipway.schedulers.pbs.selection import Selection

RULE = Rule(
    name="old-nodes-syntax",
    why="`nodes=` is Torque's language. PBS still reads a count, `ppn` and bare properties in "
    "it, but no other `NAME=VALUE`, and not beside `select` or `place`.",
    bad=asking("nodes=1:switch=10gBE"),
    good=asking("select=1:switch=10gBE"),
    adapter="pbspro",
)

_STILL_READ = {"ppn", "cpp", "ncpus"}
_RENAMED = {"ppn": "ncpus", "cpp": "ncpus", "gpus": "ngpus"}


def find(selection: Selection) -> Iterator[Diagnostic]:
    asked = selection.asked
    if (given := asked.last.get("nodes")) is None:
        return
    chunks = asked.chunks("nodes")
    fix = f"Write: select={'+'.join(map(_as_selected, chunks)) or '1:ncpus=4'}"
    foreign = [
        f"{name}={value}"
        for chunk in chunks
        for name, value in chunk.resources.items()
        if name.lower() not in _STILL_READ or not value.isdecimal()
    ]
    if fault := asked.faults.get("nodes"):
        yield RULE.at(given.origin, "error", f"{given} {fault.cause}.", fix)
    elif foreign:
        message = f"nodes= is the old syntax, which cannot ask for {foreign[0]}, so PBS refuses it."
        yield RULE.at(given.origin, "error", message, fix)
    elif beside := asked.last.get("select") or asked.last.get("place"):
        message = f"nodes= is the old syntax, which PBS refuses beside {beside}."
        yield RULE.at(given.origin, "error", message, fix)


def _as_selected(chunk: Chunk) -> str:
    resources = [f"{_RENAMED.get(name, name)}={value}" for name, value in chunk.resources.items()]
    return ":".join([str(chunk.times), *resources, *(f"{name}=True" for name in chunk.properties)])
