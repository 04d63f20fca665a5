"""How a job's tasks, memory and GPUs are laid over nodes, read from its options."""

from dataclasses import dataclass

from slipway.model.diagnostics import Origin
from slipway.model.request import Request
from slipway.schedulers.arguments.options import CommandLine
from slipway.schedulers.slurm.constraint import Constraint
from slipway.schedulers.slurm.values import Gres

_SET_CORES = ("--ntasks", "--cpus-per-task", "--ntasks-per-node", "--cpus-per-gpu", "--mincpus")
_SET_GPUS = ("--gres", "--gpus", "--gpus-per-node", "--gpus-per-task")
_PARTS = {
    "nodes": ("--nodes", "--nodelist"),
    "cores": _SET_CORES,
    "memory_mb": ("--mem", "--mem-per-cpu", "--mem-per-gpu"),
    "gpus": _SET_GPUS,
    "gpu_type": _SET_GPUS,
    "features": ("--constraint",),
    "seconds": ("--time",),
    "queue": ("--partition",),
    "account": ("--account",),
    "qos": ("--qos",),
    "licence": ("--licenses",),
    "reservation": ("--reservation",),
}


@dataclass(frozen=True, slots=True)
class Shape:
    """A count that the job leaves open is 0."""

    least_nodes: int
    most_nodes: int
    tasks: int
    tasks_per_node: int
    cores_per_task: int
    cores_per_gpu: int
    least_cores: int  # on each node
    memory_per_node: int | None  # 0 is all that the node has
    memory_per_core: int
    memory_per_gpu: int
    gres: tuple[Gres, ...]  # on each node
    gpus: int  # in all
    gpus_per_task: int
    gpu_type: str | None
    names_cores: bool = False  # for each task or GPU, which a partition's default gives way to

    @property
    def gpus_per_node(self) -> int:
        return sum(each.count for each in self.gres if each.name == "gpu")

    @property
    def all_gpus(self) -> int:
        by_node = self.gpus_per_node * self.least_nodes
        return max(self.gpus, by_node, self.gpus_per_task * self.tasks)

    @property
    def all_cores(self) -> int:
        by_gpu = self.cores_per_gpu * self.all_gpus
        return max(self.tasks * self.cores_per_task, self.least_cores * self.least_nodes, by_gpu)

    @property
    def all_memory(self) -> int:
        return (
            (self.memory_per_node or 0) * self.least_nodes
            or self.memory_per_core * self.all_cores
            or self.memory_per_gpu * self.all_gpus
        )


def shape_of(line: CommandLine) -> Shape:
    least, most = line.value("--nodes") or (0, 0)
    per_node = line.value("--ntasks-per-node") or 0
    tasks = line.value("--ntasks") or 0
    if tasks:  # sbatch takes no more nodes than there are tasks
        least, most = min(least, tasks), min(most, tasks)
    if tasks and per_node and not most:
        least = most = -(-tasks // per_node)
    least = max(least, 1)
    if line.value("--overcommit"):
        tasks = per_node = 0
    gres, in_all, per_task, on_each = (
        tuple(each for each in line.value(name) or () if each.count)
        for name in ("--gres", "--gpus", "--gpus-per-task", "--gpus-per-node")
    )
    if on_each and not any(each.name == "gpu" for each in gres):
        gres += on_each
    types = {each.type for each in (*gres, *in_all, *per_task) if each.name == "gpu"}
    return Shape(
        least_nodes=least,
        most_nodes=most,
        tasks=tasks or least * (per_node or 1),
        tasks_per_node=per_node,
        cores_per_task=line.value("--cpus-per-task") or 1,
        cores_per_gpu=line.value("--cpus-per-gpu") or 0,
        least_cores=line.value("--mincpus") or 0,
        memory_per_node=line.value("--mem"),
        memory_per_core=line.value("--mem-per-cpu") or 0,
        memory_per_gpu=line.value("--mem-per-gpu") or 0,
        gres=gres,
        gpus=sum(each.count for each in in_all),
        gpus_per_task=sum(each.count for each in per_task),
        gpu_type=types.pop() if len(types) == 1 else None,
        names_cores=bool(line.value("--cpus-per-task") or line.value("--cpus-per-gpu")),
    )


def origins_in(line: CommandLine) -> dict[str, Origin]:
    """What made each part of the request. Of several options, one that a field fills counts."""
    origins = {}
    for part, options in _PARTS.items():
        given = [found.origin for option in options if (found := line.last(option))]
        if given:
            origins[part] = next((each for each in given if each.fields), given[0])
    return origins


def request_of(line: CommandLine, shape: Shape) -> Request:
    may_spread = not shape.most_nodes and (shape.tasks > 1 or shape.gpus > 1)
    return Request(
        nodes=None if may_spread else shape.least_nodes,
        cores=shape.all_cores if any(map(line.value, _SET_CORES)) else None,
        memory_mb=shape.all_memory or None,
        gpus=shape.all_gpus or None,
        gpu_type=shape.gpu_type,
        features=_features(line),
        seconds=line.value("--time") or None,
        queue=line.value("--partition"),
        account=line.value("--account"),
        qos=line.value("--qos"),
    )


def _features(line: CommandLine) -> tuple[str, ...]:
    given = line.last("--constraint")
    if given is None or given.value is None:
        return ()
    constraint: Constraint = given.value
    return constraint.features if constraint.is_plain else (given.text or "",)
