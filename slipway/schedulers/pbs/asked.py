"""All the resources on a qsub line, read into values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from slipway.model.diagnostics import NOWHERE, Diagnostic, Origin
from slipway.schedulers.arguments.options import Argument, BadValue, CommandLine
from slipway.schedulers.arguments.rules import given_twice
from slipway.schedulers.pbs.chunks import Chunk
from slipway.schedulers.pbs.resource_list import Resource


@dataclass(frozen=True, slots=True)
class GivenResource:
    """One resource, and the -l that gave it."""

    resource: Resource
    argument: Argument

    @property
    def name(self) -> str:
        return self.resource.name

    @property
    def text(self) -> str:
        return self.resource.value

    @property
    def origin(self) -> Origin:
        return self.argument.origin

    def __str__(self) -> str:
        return self.resource.written


@dataclass
class Asked:
    line: CommandLine
    every: list[GivenResource] = field(default_factory=list)
    last: dict[str, GivenResource] = field(
        default_factory=dict
    )  # of two, the server keeps the last
    values: dict[str, Any] = field(default_factory=dict)
    faults: dict[str, BadValue] = field(default_factory=dict)

    def chunks(self, name: str) -> tuple[Chunk, ...]:
        """Those of `select` or of `nodes`; none where it is absent or unreadable."""
        return tuple(self.values.get(name) or ())

    def text(self, name: str) -> str | None:
        return self.last[name].text if name in self.last else None

    def origin(self, *names: str) -> Origin:
        """That of the first of these resources that is given."""
        return next((self.last[name].origin for name in names if name in self.last), NOWHERE)

    @property
    def queue(self) -> str | None:
        """A queue of another server is none that we know."""
        return (self.line.value("-q") or "").partition("@")[0] or None


def read_asked(line: CommandLine, readers: Mapping[str, Callable[[str], Any]]) -> Asked:
    asked = Asked(line, list(_given(line)))
    asked.last = {given.name: given for given in asked.every}
    for name in asked.last.keys() & readers.keys():
        try:
            asked.values[name] = readers[name](asked.last[name].text)
        except BadValue as fault:
            asked.values[name], asked.faults[name] = fault.value, fault
    return asked


def _given(line: CommandLine) -> Iterator[GivenResource]:
    for argument in line.every("-l"):
        yield from (GivenResource(resource, argument) for resource in argument.value or ())


def origins_in(asked: Asked) -> dict[str, Origin]:
    """What made each part of the request."""
    chunks = ("select", "nodes")
    origins = {
        "nodes": asked.origin(*chunks),
        "features": asked.origin(*chunks),
        "cores": asked.origin("ncpus", "procs", *chunks),
        "memory_mb": asked.origin("mem", "pmem", *chunks),
        "gpus": asked.origin("ngpus", "gpus", *chunks),
        "gpu_type": asked.origin(*chunks),
        "seconds": asked.origin("walltime"),
        "queue": next((each.origin for each in reversed(list(asked.line.every("-q")))), NOWHERE),
    }
    return {part: origin for part, origin in origins.items() if origin != NOWHERE}


def repeated(asked: Asked) -> Iterator[Diagnostic]:
    for earlier in asked.every:
        later, origin = asked.last[earlier.name], earlier.origin
        if earlier.text != later.text and (origin.file or origin.fields):
            yield given_twice.replaced(later.name, earlier, later)
