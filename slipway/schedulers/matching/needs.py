"""What a job needs of each node, and which groups of nodes have it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from slipway.model.inventory import NodeGroup, Opening
from slipway.model.wording import counted, listed, size_in_words


@dataclass(frozen=True, slots=True)
class NodeCondition:
    text: str  # follows "no node has": "switch=40gBE", "the feature c12"
    holds: Callable[[NodeGroup], bool]
    offered: Callable[[NodeGroup], Iterable[str]] = lambda group: ()  # what a group has instead


@dataclass(frozen=True, slots=True)
class Need:
    """`count` pieces of this size, such as whole nodes or PBS's chunks."""

    count: int = 1
    cores: int = 1
    memory_mb: int = 0
    gpus: int = 0
    gpu_type: str | None = None
    conditions: tuple[NodeCondition, ...] = ()
    shared: bool = False  # whether several pieces may sit on one node
    all_cores: bool = False  # whether it takes every core of its nodes, as an exclusive job does
    all_memory: bool = False

    def gpus_of(self, group: NodeGroup | Opening) -> int:
        return group.gpus.get(self.gpu_type, 0) if self.gpu_type else sum(group.gpus.values())

    def pieces_in(self, cores: int, memory_mb: int, gpus: int) -> int:
        """How many pieces a node with this much room can take."""
        pairs = ((cores, self.cores), (memory_mb, self.memory_mb), (gpus, self.gpus))
        most = min((room // size for room, size in pairs if size > 0), default=self.count)
        return most if self.shared else min(most, 1)

    def least_on(self, group: NodeGroup) -> tuple[int, int]:
        """The cores and memory that must be free on a node of this group."""
        return (
            group.cores if self.all_cores else self.cores,
            group.memory_mb if self.all_memory else self.memory_mb,
        )

    def pieces_on(self, group: NodeGroup) -> int:
        """For each node of the group, were it empty."""
        if not all(condition.holds(group) for condition in self.conditions):
            return 0
        return self.pieces_in(group.cores, group.memory_mb, self.gpus_of(group))


def has_feature(name: str) -> NodeCondition:
    return NodeCondition(
        f"the feature {name}", lambda group: name in group.features, lambda group: group.features
    )


def has_attribute(name: str, value: str) -> NodeCondition:
    """An attribute may hold several values, separated by commas."""

    def offered(group: NodeGroup) -> list[str]:
        return group.attributes[name].split(",") if name in group.attributes else []

    return NodeCondition(f"{name}={value}", lambda group: value in offered(group), offered)


def shortfall(need: Need, groups: Sequence[NodeGroup], nodes: str) -> str:
    """Why none of the groups has room for one piece. `nodes` reads as "node in debug"."""
    met: list[str] = []
    for condition in _conditions_of(need):
        subject = f"no {nodes} with {listed(met)}" if met else f"no {nodes}"
        if not (remaining := [group for group in groups if condition.holds(group)]):
            return f"{subject} has {condition.text}{_instead(condition, groups)}"
        if len(remaining) < len(groups):
            met.append(condition.text)
        groups = remaining
    subject = f"no {nodes} with {listed(met)}" if met else f"no {nodes}"
    amounts: list[tuple[int, Callable[[NodeGroup], int], Callable[[int], str]]] = [
        (need.gpus, need.gpus_of, lambda count: counted(count, "GPU")),
        (need.cores, lambda group: group.cores, lambda count: counted(count, "core")),
        (need.memory_mb, lambda group: group.memory_mb, _memory),
    ]
    for wanted, amount_of, in_words in amounts:
        if wanted > (most := max(map(amount_of, groups), default=0)):
            instead = f"; the most is {in_words(most).removesuffix(' of memory')}" if most else ""
            return f"{subject} has {in_words(wanted)}{instead}"
    together = [in_words(wanted) for wanted, _, in_words in amounts if wanted]
    return f"{subject} has {listed(together)} together"


def lacking(need: Need, groups: Sequence[NodeGroup]) -> tuple[str, ...]:
    """The parts of the request that `shortfall` speaks of."""
    if not (groups := [g for g in groups if all(each.holds(g) for each in need.conditions)]):
        return ("features",)
    if need.gpu_type and need.gpus and not (groups := list(filter(need.gpus_of, groups))):
        return ("gpu_type", "gpus")
    sizes = {
        "gpus": (need.gpus, max(map(need.gpus_of, groups))),
        "cores": (need.cores, max(group.cores for group in groups)),
        "memory_mb": (need.memory_mb, max(group.memory_mb for group in groups)),
    }
    too_large = tuple(part for part, (wanted, most) in sizes.items() if wanted > most)
    return too_large[:1] or tuple(part for part, (wanted, _) in sizes.items() if wanted)


def _memory(megabytes: int) -> str:
    return f"{size_in_words(megabytes)} of memory"


def _conditions_of(need: Need) -> tuple[NodeCondition, ...]:
    if not (need.gpus and need.gpu_type):
        return need.conditions
    typed = NodeCondition(
        f"{need.gpu_type} GPUs", lambda group: need.gpus_of(group) > 0, lambda group: group.gpus
    )
    return (*need.conditions, typed)


def _instead(condition: NodeCondition, groups: Sequence[NodeGroup]) -> str:
    offered = {each for group in groups for each in condition.offered(group) if each}
    if not offered:
        return ""
    in_order = sorted(offered, key=lambda text: (len(text), text))
    return f"; there {'is' if len(offered) == 1 else 'are'} {listed(in_order)}"
