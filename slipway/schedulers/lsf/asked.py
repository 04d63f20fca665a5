"""What a bsub command asks for, as values."""

import math

from slipway.model.request import Request
from slipway.schedulers.arguments.amounts import read_megabytes
from slipway.schedulers.arguments.options import Argument, CommandLine, lenient, whole_number
from slipway.schedulers.lsf.requirement import Requirement, reserved_memory
from slipway.schedulers.lsf.settings import LsfSettings
from slipway.schedulers.lsf.values import Gpus

_NOT_FEATURES = ("mem", "swp", "tmp", "maxmem", "ncpus", "type")


class Asked:
    def __init__(self, line: CommandLine, settings: LsfSettings) -> None:
        self.line, self.settings = line, settings
        self.requirements = [each for each in line.every("-R") if each.value]
        self.select = [choice for each in self.requirements for choice in each.value.select]
        self.spans = [each for each in self.requirements if each.value.span]
        self.is_compound = any(each.value.is_compound for each in self.requirements)
        self.tasks: int = line.value("-n") or 1
        self.queues: list[str] = (line.value("-q") or "").split()

    def reserving(self, name: str) -> Argument | None:
        """The last -R with this resource under rusage."""
        return next((each for each in self.requirements[::-1] if name in each.value.rusage), None)

    def megabytes(self, size: str | None) -> int | None:
        return read_megabytes(size, self.settings.unit_letter or "m") if size else None

    @property
    def tasks_per_host(self) -> int | None:
        """None where LSF may spread them as it likes."""
        span = self.spans[-1].value.span if self.spans else {}
        if span.get("hosts") == "1" or self.tasks == 1:
            return self.tasks
        return min(lenient(whole_number, span.get("ptile")) or 0, self.tasks) or None

    @property
    def hosts(self) -> int | None:
        each = self.tasks_per_host
        return self.line.value("-nnodes") or (each and math.ceil(self.tasks / each))

    def memory_mb(self, tasks: int) -> int:
        """What is reserved on a host that has this many of the job's tasks."""
        argument = self.reserving("mem")
        size, per = reserved_memory(argument.value if argument else Requirement())
        per_task = per == "task" or (not per and self.settings.memory_per_core)
        return (self.megabytes(size) or 0) * (tasks if per_task else 1)

    @property
    def gpus(self) -> Gpus | None:
        if gpus := self.line.value("-gpu"):
            return gpus if gpus.count else None
        if not (argument := self.reserving("ngpus_physical")):
            return None
        count, _, per = argument.value.rusage["ngpus_physical"].partition("/")
        number = lenient(whole_number, count.partition(".")[0])
        return Gpus(number, per == "task") if number else None

    def request(self) -> Request:
        hosts, gpus = self.hosts or 1, self.gpus
        memory = self.memory_mb(math.ceil(self.tasks / hosts)) * hosts
        is_placed = self.spans or self.line.value("-nnodes")
        return Request(
            nodes=self.hosts if is_placed else None,
            cores=self.line.value("-n"),
            memory_mb=memory or self.megabytes(self.line.value("-M")),
            gpus=gpus.count * (self.tasks if gpus.per_task else hosts) if gpus else None,
            gpu_type=gpus.model if gpus else None,
            features=tuple(
                " or ".join(map(str, choice))
                for choice in self.select
                if choice[0].name not in _NOT_FEATURES
            ),
            seconds=self.line.value("-W"),
            queue=" or ".join(self.queues) or None,
            account=self.line.value("-P"),
        )
