"""What a job asks of PBS, held against the resources that the server knows."""

import re
from dataclasses import dataclass
from functools import cached_property

from slipway.model.diagnostics import Severity
from slipway.model.inventory import Inventory
from slipway.model.request import Request
from slipway.schedulers.arguments.options import CommandLine, lenient, whole_number
from slipway.schedulers.pbs.asked import Asked, read_asked
from slipway.schedulers.pbs.chunks import NAME, Chunk, read_nodes, read_select
from slipway.schedulers.pbs.definitions import BUILT_IN, ResourceDefinition, of_the_site
from slipway.schedulers.pbs.place import PlaceSpec, read_place
from slipway.schedulers.pbs.values import read_size, read_time

_GPUS = ResourceDefinition(
    "long", in_chunk=True
)  # each site defines ngpus itself, and all do so alike
_TIME = re.compile(r"\b(\w*walltime|p?cput)=(\d+(?::\d+)+)")
SIZES = ("ncpus", "mem", "ngpus")
_NO_FEATURE = {*SIZES, "mpiprocs", "ompthreads", "vmem", "nchunk"}


def asked_of_pbs(line: CommandLine) -> Asked:
    return read_asked(line, {"select": read_select, "nodes": read_nodes, "place": read_place})


@dataclass
class Selection:
    asked: Asked
    inventory: Inventory | None

    @cached_property
    def of_the_site(self) -> dict[str, ResourceDefinition] | None:
        return of_the_site(self.inventory)

    def definition(self, name: str) -> ResourceDefinition | None:
        site = {"ngpus": _GPUS} if self.of_the_site is None else self.of_the_site
        return BUILT_IN.get(name) or site.get(name)

    def belongs_in_chunk(self, name: str) -> bool:
        definition = self.definition(name)
        return definition is not None and definition.in_chunk

    def is_no_resource(self, name: str) -> bool:
        """False where the inventory cannot tell."""
        if not NAME.fullmatch(name):
            return True
        return self.of_the_site is not None and self.definition(name) is None

    def certainty(self, name: str) -> Severity:
        """Only a warning where it rests on the inventory, which may be stale."""
        return "error" if name in BUILT_IN or name == "ngpus" else "warning"

    @property
    def place(self) -> PlaceSpec:
        return self.asked.values.get("place") or PlaceSpec()

    @cached_property
    def in_select(self) -> dict[str, str]:
        return {k: v for chunk in self.asked.chunks("select") for k, v in chunk.resources.items()}

    @property
    def times_in_select(self) -> dict[str, str]:
        """Found by pattern, since a time's colons make the select unreadable."""
        return dict(_TIME.findall(self.asked.text("select") or ""))

    @cached_property
    def chunks(self) -> tuple[Chunk, ...]:
        """As the server sees them, which turns the older ways to ask into a select."""
        if "select" in self.asked.last:
            return self.asked.chunks("select")
        if "nodes" in self.asked.last:
            return tuple(map(_converted, self.asked.chunks("nodes")))
        loose = {k: v.text for k, v in self.asked.last.items() if self.belongs_in_chunk(k)}
        return (Chunk(None, loose),)

    def select_with(self, name: str, value: str) -> str:
        """The job's select, were each chunk to ask for this too."""
        chunks = self.asked.chunks("select") or (Chunk(1, {}),)
        texts = []
        for chunk in chunks:
            resources = {**chunk.resources, name: value}
            texts.append(":".join([str(chunk.times), *map("=".join, resources.items())]))
        return f"select={'+'.join(texts)}"

    def values_of(self, name: str) -> list[str]:
        groups = self.inventory.node_groups if self.inventory else ()
        held = {each for group in groups for each in group.attributes.get(name, "").split(",")}
        return sorted(held - {""}, key=lambda text: (len(text), text))

    def resource_with_value(self, value: str) -> str | None:
        names = [*(self.of_the_site or ()), "vntype", "arch"]
        return next((name for name in names if value in self.values_of(name)), None)

    def request(self, gpu_type_resource: str) -> Request:
        chunks = self.chunks
        named = {k: v for chunk in chunks for k, v in chunk.resources.items()}
        cores, memory, gpus = (
            sum(chunk.times * (size_of(chunk, name) or int(name == "ncpus")) for chunk in chunks)
            if name in named
            else None
            for name in SIZES
        )
        counted = self.asked.last.keys() & {"select", "nodes"}
        nodes = 1 if self.place.arrangement == "pack" else sum(chunk.times for chunk in chunks)
        return Request(
            nodes=nodes if counted and chunks else None,
            cores=cores,
            memory_mb=memory,
            gpus=gpus,
            gpu_type=named.get(gpu_type_resource) if gpus else None,
            features=tuple(
                name if value == "True" else f"{name}={value}"
                for name, value in named.items()
                if name not in _NO_FEATURE and not (gpus and name == gpu_type_resource)
            ),
            seconds=lenient(read_time, self.asked.text("walltime")),
            queue=self.asked.queue,
            account=self.asked.line.value("-A"),
        )


def size_of(chunk: Chunk, name: str) -> int | None:
    """One of SIZES, with memory in MB."""
    size: int | None = lenient(
        read_size if name == "mem" else whole_number, chunk.resources.get(name)
    )
    return size


def _converted(chunk: Chunk) -> Chunk:
    cores = (size_of(chunk, "ppn") or 1) * (size_of(chunk, "cpp") or size_of(chunk, "ncpus") or 1)
    properties = list(chunk.properties)
    resources = {"host": properties.pop(0)} if chunk.count is None and properties else {}
    return Chunk(
        chunk.count, {"ncpus": str(cores), **resources, **dict.fromkeys(properties, "True")}
    )
