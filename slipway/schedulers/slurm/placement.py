"""What a Slurm job needs of each node, and whether its nodes together hold all its tasks."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from slipway.model.inventory import Inventory, NodeGroup, Opening, Queue
from slipway.model.wording import counted, size_in_words
from slipway.schedulers.matching.needs import Need, NodeCondition
from slipway.schedulers.slurm.shape import Shape
from slipway.schedulers.slurm.values import with_suffix


@dataclass(frozen=True, slots=True)
class Placement:
    shape: Shape  # with the cluster's default memory, where the job names none
    most_nodes: int  # by the job or its partition; 0 where neither says
    whole_nodes: bool
    all_memory: bool = False  # whether it takes all of each node's
    most_memory_per_core: int = 0  # a job that asks for more is given more cores

    @classmethod
    def of(
        cls, shape: Shape, queue: Queue | None, inventory: Inventory, *, whole_nodes: bool
    ) -> "Placement":
        own = queue.attributes if queue else {}
        settings = {**inventory.settings, **own}
        for_gpus = dict(re.findall(r"(\w+)=(\d{1,12})", own.get("JobDefaults", "")))
        if shape.all_gpus and not shape.names_cores:
            shape = replace(shape, cores_per_gpu=int(for_gpus.get("DefCpuPerGPU", 0)))
        is_open = shape.memory_per_node is None and not shape.memory_per_core + shape.memory_per_gpu
        counts_memory = "MEMORY" in settings.get("SelectTypeParameters", "")
        if is_open and counts_memory:
            defaults = own if own.keys() & {"DefMemPerCPU", "DefMemPerNode"} else settings
            if shape.all_gpus and "DefMemPerGPU" in for_gpus:
                shape = replace(shape, memory_per_gpu=int(for_gpus["DefMemPerGPU"]))
            elif per_core := _number(defaults, "DefMemPerCPU"):
                shape = replace(shape, memory_per_core=per_core)
            else:
                shape = replace(shape, memory_per_node=_number(defaults, "DefMemPerNode"))
        caps = [shape.most_nodes, queue.max_nodes if queue else None]
        return cls(
            shape,
            min(filter(None, caps), default=0),
            whole_nodes
            or settings.get("OverSubscribe") == "EXCLUSIVE"
            or settings.get("SelectType") == "select/linear",
            counts_memory and shape.memory_per_node == 0,
            _number(settings, "MaxMemPerCPU"),
        )

    def on_nodes(self, count: int) -> "Placement":
        return replace(self, shape=replace(self.shape, least_nodes=count), most_nodes=count)

    def need(self, conditions: tuple[NodeCondition, ...]) -> Need:
        """The least that any one of the job's nodes must have."""
        shape, alone = self.shape, self.most_nodes == 1 or self.shape.tasks == 1
        tasks = max(shape.tasks_per_node, shape.tasks if alone else 1)
        gpus = max(
            shape.gpus_per_node,
            shape.gpus_per_task * tasks,
            shape.gpus if self.most_nodes == 1 else min(shape.gpus, 1),
        )
        cores = max(tasks * shape.cores_per_task, shape.least_cores, gpus * shape.cores_per_gpu)
        memory = (
            shape.memory_per_node or cores * shape.memory_per_core or gpus * shape.memory_per_gpu
        )
        if self.whole_nodes and shape.memory_per_core:
            text = f"{size_in_words(shape.memory_per_core)} for each of its cores"
            conditions += (
                NodeCondition(text, lambda g: g.cores * shape.memory_per_core <= g.memory_mb),
            )
        if self.most_memory_per_core:
            cores = max(cores, -(-memory // self.most_memory_per_core))
        need = Need(shape.least_nodes, cores, memory, gpus, shape.gpu_type, conditions)
        return replace(need, all_cores=self.whole_nodes, all_memory=self.all_memory)

    @property
    def may_spread(self) -> bool:
        """Whether its nodes must hold more together than `need` asks of each."""
        return self.most_nodes != 1 and max(self.shape.tasks, self.shape.gpus) > 1

    def holds(self, rooms: Sequence[Opening]) -> bool:
        """Whether nodes with this much free, which all meet the need, take the whole job."""
        task, gpu, most = self._task, self._gpu, self.most_nodes or None
        tasks = (task.pieces_in(each.cores, each.memory_mb, task.gpus_of(each)) for each in rooms)
        tasks = (min(count, self.shape.tasks_per_node or count) for count in tasks)
        gpus = (gpu.pieces_in(each.cores, each.memory_mb, gpu.gpus_of(each)) for each in rooms)
        return sum(sorted(tasks, reverse=True)[:most]) >= self.shape.tasks and (
            not self.shape.gpus or sum(sorted(gpus, reverse=True)[:most]) >= self.shape.gpus
        )

    def amounts(self, need: Need, groups: Sequence[NodeGroup]) -> dict[str, int]:
        """The least that the job would hold, in all and on a node. `groups` meet the need."""
        shape = self.shape
        most_tasks = max(map(self._tasks_on, groups), default=0) or shape.tasks
        nodes = max(shape.least_nodes, -(-shape.tasks // most_tasks))
        amounts = {"nodes": nodes, "jobs": 1, "submitted": 1}
        shares = [(self._held_on(group, need), len(group.names)) for group in groups]
        for name, needed, in_all in (
            ("cores", need.cores, shape.all_cores),
            ("memory_mb", need.memory_mb, shape.all_memory),
            ("gpus", need.gpus, shape.all_gpus),
            (f"gpus:{shape.gpu_type}", need.gpus, shape.all_gpus),
        ):
            smallest_first = sorted((held.get(name, needed), count) for held, count in shares)
            on_each = smallest_first[0][0] if shares else needed
            amounts[name] = max(on_each * nodes, _sum_of_first(nodes, smallest_first), in_all)
            amounts[f"{name}/node"] = amounts[name] // nodes if shape.most_nodes else on_each
        return amounts

    def _held_on(self, group: NodeGroup, need: Need) -> dict[str, int]:
        """What the job holds of such a node, where that is more than it needs."""
        held = {}
        if self.whole_nodes:
            memory = max(need.memory_mb, group.cores * self.shape.memory_per_core)
            held = {"cores": group.cores, "memory_mb": memory, "gpus": sum(group.gpus.values())}
        return (held | {"memory_mb": group.memory_mb}) if self.all_memory else held

    def shortfalls(self, groups: Sequence[NodeGroup]) -> Iterator[str]:
        """`groups` are those that meet the need."""
        shape = self.shape
        if shape.gpus_per_node and shape.gpus % shape.gpus_per_node:
            in_all = counted(shape.gpus, "GPU")
            yield f"{shape.gpus_per_node} on each node never make {in_all} in all"
        nodes = counted(self.most_nodes, "node") if self.most_nodes else "the nodes that suit it"
        if (room := self._room(groups, self._tasks_on)) < shape.tasks:
            yield f"{nodes} can hold {counted(room, 'such task')}; you asked for {shape.tasks:,}"
        if (room := self._room(groups, self._gpus_on)) < shape.gpus:
            yield f"{nodes} can give {counted(room, 'GPU')}; you asked for {shape.gpus:,}"

    def _room(self, groups: Sequence[NodeGroup], amount_on: Callable[[NodeGroup], int]) -> int:
        """On the largest nodes that the job may take."""
        nodes = self.most_nodes or sum(len(group.names) for group in groups)
        largest_first = sorted(((amount_on(g), len(g.names)) for g in groups), reverse=True)
        return _sum_of_first(nodes, largest_first)

    def _tasks_on(self, group: NodeGroup) -> int:
        tasks = self._task.pieces_on(group)
        return min(tasks, self.shape.tasks_per_node or tasks)

    def _gpus_on(self, group: NodeGroup) -> int:
        return self._gpu.pieces_on(group)

    @property
    def _task(self) -> Need:
        shape, cores = self.shape, self.shape.cores_per_task
        memory = cores * shape.memory_per_core
        return Need(1, cores, memory, shape.gpus_per_task, shape.gpu_type, shared=True)

    @property
    def _gpu(self) -> Need:
        shape = self.shape
        return Need(1, shape.cores_per_gpu, shape.memory_per_gpu, 1, shape.gpu_type, shared=True)


def _sum_of_first(nodes: int, groups: Sequence[tuple[int, int]]) -> int:
    """Each group is an amount, and the number of nodes that have it."""
    total = 0
    for amount, count in groups:
        total += amount * min(count, nodes)
        nodes -= min(count, nodes)
    return total


def _number(settings: Mapping[str, str], name: str) -> int:
    return with_suffix(settings.get(name, "")) or 0
