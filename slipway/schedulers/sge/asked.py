"""What a qsub command asks for, as values. Requests that follow -soft are left out."""

import math
from dataclasses import dataclass

from slipway.model.diagnostics import Origin
from slipway.model.request import Request
from slipway.schedulers.arguments.options import Argument, CommandLine, lenient
from slipway.schedulers.sge.settings import SgeSettings
from slipway.schedulers.sge.values import MEGABYTE, READERS, Parallel

_LIMITS = [f"{kind}_{what}" for kind in "hs" for what in ("core", "data", "fsize", "stack")]
MEMORIES = ("h_vmem", "m_mem_free", "mem_free", "virtual_free", "h_rss", "s_vmem", "s_rss")
_SHORTCUTS = {"h": "hostname", "mf": "mem_free", "vf": "virtual_free", "q": "qname", "s": "slots"}
STANDARD_TYPES = {
    **dict.fromkeys(("h_rt", "s_rt", "h_cpu", "s_cpu"), "TIME"),
    **dict.fromkeys((*MEMORIES, *_LIMITS, "mem_total"), "MEMORY"),
}


@dataclass(frozen=True, slots=True)
class GivenResource:
    """One resource of an -l."""

    name: str
    text: str
    argument: Argument

    @property
    def origin(self) -> Origin:
        return self.argument.origin

    def __str__(self) -> str:
        return f"{self.name}={self.text}"


class Asked:
    def __init__(self, line: CommandLine, settings: SgeSettings) -> None:
        self.line, self.settings = line, settings
        self.every: list[GivenResource] = []
        self.queues: list[str] = []  # each may hold wildcards, and a host after @
        hard = True
        for argument in line.arguments:
            if argument.spelling in ("-hard", "-soft"):
                hard = argument.spelling == "-hard"
            elif hard and argument.value and argument.spelling == "-l":
                for name, text in argument.value.items():
                    self.every.append(GivenResource(_SHORTCUTS.get(name, name), text, argument))
            elif hard and argument.value and argument.spelling == "-q":
                self.queues += argument.value.replace(",", " ").split()
        self.last = {each.name: each for each in self.every}
        self.parallel: Parallel | None = line.value("-pe")
        self.slots = self.parallel.slots if self.parallel else 1

    def text(self, name: str) -> str | None:
        return self.last[name].text if name in self.last else None

    def amount(self, name: str, kind: str) -> float | None:
        """None where the resource is absent, unreadable or without limit."""
        amount: float | None = lenient(READERS[kind], self.text(name))
        return None if amount == math.inf else amount

    @property
    def memory(self) -> GivenResource | None:
        names = (self.settings.memory_resource, *MEMORIES)
        return next((self.last[name] for name in names if name in self.last), None)

    def request(self) -> Request:
        settings, parallel = self.settings, self.parallel
        size = (self.memory and self.amount(self.memory.name, "MEMORY")) or 0
        memory = size / MEGABYTE * (self.slots if settings.memory_per_core else 1)
        gpus = self.amount(settings.gpu_resource, "DOUBLE") or 0
        seconds = self.amount("h_rt", "TIME") or self.amount("s_rt", "TIME")
        counted = (settings.memory_resource, settings.gpu_resource, settings.gpu_type_resource)
        return Request(
            nodes=1 if parallel and parallel.environment == settings.parallel_environment else None,
            cores=parallel.slots if parallel else None,
            memory_mb=math.ceil(memory) or None,
            gpus=max(round(gpus * (self.slots if settings.gpus_per_core else 1)), 0) or None,
            gpu_type=self.text(settings.gpu_type_resource),
            features=tuple(
                name if given.text.upper() == "TRUE" else str(given)
                for name, given in self.last.items()
                if name not in STANDARD_TYPES and name not in counted
            ),
            seconds=int(seconds) if seconds else None,
            queue=",".join(self.queues) or None,
            account=self.line.value("-P"),
        )
