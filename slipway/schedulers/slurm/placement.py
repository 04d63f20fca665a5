"""What a Slurm job needs of each node, and whether its nodes together hold all its tasks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.wording import counted, size_in_words
from slipway.schedulers.matching.needs import Need, NodeCondition
from slipway.schedulers.slurm.shape import Shape


@dataclass(frozen=True, slots=True)
class Placement:
    shape: Shape  # with the cluster's default memory, where the job names none
    most_nodes: int  # by the job or its partition; 0 where neither says
    whole_nodes: bool

    @classmethod
    def of(
        cls, shape: Shape, queue: Queue | None, inventory: Inventory, *, whole_nodes: bool
    ) -> "Placement":
        settings = {**inventory.settings, **(queue.attributes if queue else {})}
        default = settings.get("DefMemPerCPU", "")
        is_open = shape.memory_per_node is None and not shape.memory_per_core + shape.memory_per_gpu
        if is_open and default.isdecimal() and "MEMORY" in settings.get("SelectTypeParameters", ""):
            shape = replace(shape, memory_per_core=int(default))
        caps = [shape.most_nodes, queue.max_nodes if queue else None]
        return cls(shape, min(filter(None, caps), default=0), whole_nodes)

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
        return Need(shape.least_nodes, cores, memory, gpus, shape.gpu_type, conditions)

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
        left = self.most_nodes or sum(len(group.names) for group in groups)
        room = 0
        for amount, count in sorted(((amount_on(g), len(g.names)) for g in groups), reverse=True):
            room += amount * min(count, left)
            left -= min(count, left)
        return room

    def _tasks_on(self, group: NodeGroup) -> int:
        shape = self.shape
        cores = shape.cores_per_task
        task = Need(1, cores, cores * shape.memory_per_core, shape.gpus_per_task, shape.gpu_type)
        tasks = replace(task, shared=True).pieces_on(group)
        return min(tasks, shape.tasks_per_node or tasks)

    def _gpus_on(self, group: NodeGroup) -> int:
        shape = self.shape
        gpu = Need(1, shape.cores_per_gpu, shape.memory_per_gpu, 1, shape.gpu_type, shared=True)
        return gpu.pieces_on(group)
