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
from slipway.schedulers.pbs.values import read_size, read_time, spell_size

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
            return converted_nodes(self.asked)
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


def is_convertible(asked: Asked) -> bool:
    """Whether the job has a `nodes` that the server takes, and `converted_nodes` says it all."""
    chunks = asked.chunks("nodes")
    counts = [pair for chunk in chunks for pair in chunk.resources.items()]
    return (
        bool(chunks)
        and asked.last.keys().isdisjoint({"select", "place"})
        and all(name in ("ppn", "cpp", "ncpus") and text.isdecimal() for name, text in counts)
        and ("mem" not in asked.last or bool(lenient(read_size, asked.text("mem"))))
    )


def converted_nodes(asked: Asked) -> tuple[Chunk, ...]:
    """The select that the server makes of `nodes`, and of `ncpus` and `mem` beside it."""
    chunks = asked.chunks("nodes")
    tasks = sum(chunk.times * (size_of(chunk, "ppn") or 1) for chunk in chunks)
    per_task = (lenient(whole_number, asked.text("ncpus")) or 0) // max(tasks, 1) or 1
    memory = lenient(read_size, asked.text("mem")) or 0
    per_node = memory // max(sum(chunk.times for chunk in chunks), 1)
    return tuple(_converted(chunk, per_task, per_node) for chunk in chunks)


def _converted(chunk: Chunk, cores_per_task: int, memory_mb: int) -> Chunk:
    tasks = size_of(chunk, "ppn") or 1
    cores = tasks * (size_of(chunk, "cpp") or size_of(chunk, "ncpus") or cores_per_task)
    properties = list(chunk.properties)
    resources = {"ncpus": str(cores)} | ({"mem": spell_size(memory_mb)} if memory_mb else {})
    if chunk.count is None and properties:
        resources["host"] = properties.pop(0)
    resources |= dict.fromkeys(properties, "True")
    return Chunk(chunk.count, resources | ({"mpiprocs": str(tasks)} if tasks > 1 else {}))
