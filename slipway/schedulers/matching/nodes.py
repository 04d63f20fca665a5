"""Gathering nodes that are alike, so that a large cluster matches as fast as a small one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from slipway.model.inventory import NodeGroup, Vacancy

_EXACT_VACANCIES = 48


@dataclass(frozen=True, slots=True)
class ComputeNode:
    """A node or slot. Leave what is unique to it, such as its host name, out of `attributes`."""

    name: str
    cores: int
    memory_mb: int
    gpus: Mapping[str, int] = field(default_factory=dict)
    features: tuple[str, ...] = ()
    queues: tuple[str, ...] | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    priority: int = 0
    up: bool = True  # whether it takes new jobs
    used_cores: int = 0
    used_memory_mb: int = 0
    used_gpus: int = 0
    used_gpu_types: Mapping[str, int] = field(default_factory=dict)  # where the scheduler says

    @property
    def free_gpus(self) -> dict[str, int]:
        return without_gpus(self.gpus, self.used_gpu_types or {"": self.used_gpus})


def without_gpus(gpus: Mapping[str, int], taken: Mapping[str, int]) -> dict[str, int]:
    """Those of no known type are taken from each type in turn."""
    left = {kind: max(count - taken.get(kind, 0), 0) for kind, count in gpus.items()}
    rest = sum(taken.values()) - sum(gpus.values()) + sum(left.values())
    for kind, count in left.items():
        left[kind], rest = max(count - rest, 0), max(rest - count, 0)
    return left


def group_nodes(nodes: Iterable[ComputeNode]) -> tuple[NodeGroup, ...]:
    """Highest priority first, and otherwise in the scheduler's order."""
    alike: dict[Hashable, list[ComputeNode]] = defaultdict(list)
    for node in nodes:
        hardware = (node.cores, node.memory_mb, frozenset(node.gpus.items()))
        labels = (frozenset(node.features), frozenset(node.attributes.items()))
        alike[hardware, labels, node.queues, node.priority].append(node)
    return tuple(sorted(map(_group, alike.values()), key=lambda group: -group.priority))


def split_group(group: NodeGroup, names: Collection[str]) -> list[NodeGroup]:
    """Its nodes with these names, then the rest. A part that would be empty is left out."""
    chosen = set(names)
    if chosen.isdisjoint(group.names):
        return [group]

    parts = (
        only_nodes(group, chosen.__contains__),
        only_nodes(group, lambda name: name not in chosen),
    )
    return [each for each in parts if each.names]


def only_nodes(group: NodeGroup, is_kept: Callable[[str], bool]) -> NodeGroup:
    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(is_kept, names))

    names = kept(group.names)
    if len(names) in (0, len(group.names)):
        return group if names else replace(group, names=(), vacancies=(), openings={})
    return replace(
        group,
        names=names,
        vacancies=tuple(replace(each, names=kept(each.names)) for each in group.vacancies),
        openings={
            priority: tuple(replace(x, names=left) for x in openings if (left := kept(x.names)))
            for priority, openings in group.openings.items()
        },
    )


def _group(nodes: list[ComputeNode]) -> NodeGroup:
    first = nodes[0]
    vacancies = _vacancies(nodes, exact=True)
    if len(vacancies) > _EXACT_VACANCIES:
        vacancies = _vacancies(nodes, exact=False)
    return NodeGroup(
        names=tuple(node.name for node in nodes),
        cores=first.cores,
        memory_mb=first.memory_mb,
        gpus=first.gpus,
        features=first.features,
        queues=first.queues,
        attributes=first.attributes,
        priority=first.priority,
        vacancies=vacancies,
    )


def _vacancies(nodes: list[ComputeNode], *, exact: bool) -> tuple[Vacancy, ...]:
    """Inexact ones round down to a power of two, which bounds their number."""

    def unused(total: int, used: int) -> int:
        left = max(total - used, 0)
        return left if exact or not used or not left else 1 << (left.bit_length() - 1)

    names = defaultdict(list)
    for node in nodes:
        if node.up:
            cores = unused(node.cores, node.used_cores)
            memory = unused(node.memory_mb, node.used_memory_mb)
            names[cores, memory, tuple(node.free_gpus.items())].append(node.name)
    return tuple(
        Vacancy(cores, memory, sum(dict(gpus).values()), tuple(alike), dict(gpus))
        for (cores, memory, gpus), alike in sorted(names.items(), reverse=True)
    )
