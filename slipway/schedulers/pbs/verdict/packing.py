"""Whether the parts of a job fit together, when each of them fits alone.

Each test is one that every placement must pass, so a "no" is certain, and a "yes" is not.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from slipway.model.inventory import Inventory, NodeGroup
from slipway.model.wording import counted
from slipway.schedulers.matching.needs import Need
from slipway.schedulers.pbs.inventory import LAYOUT
from slipway.schedulers.pbs.verdict.amounts import (
    MEGABYTE,
    Amounts,
    in_words,
    part_of_request,
    read_amount,
)


@dataclass(frozen=True, slots=True)
class Part:
    need: Need
    others: Amounts = field(default_factory=dict)  # the site's resources that each piece uses up

    @property
    def amounts(self) -> Amounts:
        need = self.need
        every = {"ncpus": need.cores, "mem": need.memory_mb * MEGABYTE, "ngpus": need.gpus}
        return {name: amount for name, amount in {**every, **self.others}.items() if amount}


@dataclass(frozen=True, slots=True, eq=False)
class Hosts:
    """Hosts that are built alike. Their vnodes may serve a chunk together."""

    count: int
    groups: tuple[NodeGroup, ...]

    def has(self, name: str, parts: Sequence[Part]) -> float:
        """On each host, in the vnodes that suit any of these parts."""
        suited = (g for g in self.groups if any(_suits(g, part.need) for part in parts))
        return sum(_amount_on(group, name) * len(group.names) for group in suited) / self.count

    def pieces(self, part: Part) -> int:
        """How many pieces of the part each host can take."""
        if not any(_suits(group, part.need) for group in self.groups):
            return 0
        rooms = (self.has(name, [part]) // amount for name, amount in part.amounts.items())
        return int(min(rooms, default=part.need.count))


def hosts_of(groups: Sequence[NodeGroup], inventory: Inventory) -> list[Hosts]:
    by_layout: dict[str, list[NodeGroup]] = defaultdict(list)
    for group in groups:
        if LAYOUT in group.attributes:
            by_layout[group.attributes[LAYOUT]].append(group)
    return [Hosts(len(g.names), (g,)) for g in groups if LAYOUT not in g.attributes] + [
        Hosts(int(inventory.settings[f"{LAYOUT}.{layout}"]), tuple(parts))
        for layout, parts in by_layout.items()
    ]


def room_for(part: Part, hosts: Sequence[Hosts], *, one_on_each: bool) -> int:
    return sum(h.count * (min(h.pieces(part), 1) if one_on_each else h.pieces(part)) for h in hosts)


def clashes(
    parts: Sequence[Part], hosts: Sequence[Hosts], arrangement: str
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Why they cannot all be placed, and the parts of the request that this is about."""
    apart = arrangement == "scatter"
    for part in parts:
        if (room := room_for(part, hosts, one_on_each=apart)) < (count := part.need.count):
            few = f"only {counted(room, 'host')} could take it; you asked for {count:,}"
            full = f"the nodes have room for {room:,} of the {count:,} parts asked for"
            yield few if apart else full, ("nodes",)
    if len(parts) < 2 and arrangement != "pack":
        return
    places = [frozenset(each for each in hosts if each.pieces(part)) for part in parts]
    if arrangement == "pack":
        asked = _totals(parts).items()
        common = frozenset.intersection(*places)
        if not any(all(h.has(name, parts) >= total for name, total in asked) for h in common):
            yield "no host can take all of its chunks, as place=pack asks", ("nodes",)
    for pool in dict.fromkeys([*places, frozenset[Hosts]().union(*places)]):
        rivals = [part for part, place in zip(parts, places, strict=True) if place <= pool]
        there, pieces = sum(each.count for each in pool), sum(part.need.count for part in rivals)
        if apart and pieces > there:
            yield f"{pieces:,} of its parts compete for {counted(there, 'host')}", ("nodes",)
        for name, total in _totals(rivals).items():
            if total > (most := sum(each.count * each.has(name, rivals) for each in pool)):
                why = f"its parts need {in_words(name, total)} of nodes that have "
                yield why + in_words(name, most, named=False), part_of_request(name)


def _totals(parts: Sequence[Part]) -> Mapping[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for part in parts:
        for name, amount in part.amounts.items():
            totals[name] += amount * part.need.count
    return totals


def _suits(group: NodeGroup, need: Need) -> bool:
    return all(condition.holds(group) for condition in need.conditions)


def _amount_on(group: NodeGroup, name: str) -> float:
    if name == "ncpus":
        return group.cores
    if name == "mem":
        return group.memory_mb * MEGABYTE
    if name == "ngpus":
        return sum(group.gpus.values())
    return read_amount(group.attributes.get(name)) or 0
