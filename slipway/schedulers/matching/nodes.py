"""Gathering nodes that are alike, so that a large cluster matches as fast as a small one."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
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

    def part(inside: bool) -> NodeGroup:
        def kept(all_names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in all_names if (name in chosen) == inside)

        vacancies = tuple(replace(each, names=kept(each.names)) for each in group.vacancies)
        return replace(group, names=kept(group.names), vacancies=vacancies)

    return [each for each in (part(True), part(False)) if each.names]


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
            gpus = max(sum(node.gpus.values()) - node.used_gpus, 0)
            names[cores, memory, gpus].append(node.name)
    return tuple(Vacancy(*room, tuple(names[room])) for room in sorted(names, reverse=True))
