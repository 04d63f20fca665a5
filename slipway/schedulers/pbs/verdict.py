"""Whether the server's vnodes can hold a job's chunks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from slipway.model.inventory import Inventory, NodeGroup
from slipway.model.request import Request, Verdict
from slipway.model.wording import counted
from slipway.schedulers.arguments.options import lenient, whole_number
from slipway.schedulers.matching.needs import Need, NodeCondition, has_attribute
from slipway.schedulers.matching.nodes import split_group
from slipway.schedulers.matching.queues import groups_of, match, queue_named
from slipway.schedulers.pbs.chunks import Chunk
from slipway.schedulers.pbs.inventory import HOST, LAYOUT, under
from slipway.schedulers.pbs.selection import SIZES, Selection, size_of
from slipway.schedulers.pbs.values import READERS, read_truth

_NOT_MATCHED = {*SIZES, "mpiprocs", "ompthreads", "nchunk", "vmem", "aoe", "eoe"}


def verdict_on(selection: Selection, request: Request, inventory: Inventory) -> Verdict:
    queue = queue_named(inventory, request.queue)
    limits = queue.attributes if queue else {}
    most_gpus = lenient(whole_number, limits.get("resources_max.ngpus"))
    if queue and most_gpus is not None and (request.gpus or 0) > most_gpus:
        why = f"{queue.name} allows {counted(most_gpus, 'GPU')}; you asked for {request.gpus}"
        return Verdict(False, why, inventory.taken_at)
    defaults = under(limits, "default_chunk.")
    chunks = [replace(each, resources=defaults | dict(each.resources)) for each in selection.chunks]
    arrangement = selection.place.arrangement or (
        "scatter" if "nodes" in selection.asked.last else ""
    )
    inventory = _with_named_nodes_apart(inventory, chunks)
    groups = groups_of(inventory, queue)
    needs = [_need(selection, chunk, arrangement, inventory) for chunk in chunks]
    if arrangement == "pack" and len({tuple(c.text for c in n.conditions) for n in needs}) == 1:
        needs = [_as_one(needs)]
    spanning = [
        sum(need.pieces_on(group) * len(group.names) for group in groups)
        < need.count
        <= _room_on_hosts(need, groups, inventory)
        for need in needs
    ]
    # Every vnode that meets its conditions can give a part of a chunk that spans.
    held = [Need(conditions=n.conditions) if s else n for n, s in zip(needs, spanning, strict=True)]
    verdict = match(inventory, request, held, detail=lambda group: f"priority {group.priority}")
    for need in needs if verdict.fits and arrangement == "scatter" else ():
        if (hosts := _room_on_hosts(need, groups, inventory)) < need.count:
            why = f"only {counted(hosts, 'host')} could take it; you asked for {need.count:,}"
            return Verdict(False, why, inventory.taken_at)
    if verdict.fits and any(spanning):
        nodes = verdict.text.rpartition(", ")[0]
        return replace(verdict, text=f"{nodes} together, since a chunk may span a host's vnodes")
    return verdict


def _need(selection: Selection, chunk: Chunk, arrangement: str, inventory: Inventory) -> Need:
    cores, memory, gpus = (size_of(chunk, name) for name in SIZES)
    return Need(
        chunk.times,
        cores=1 if cores is None else cores,
        memory_mb=memory or 0,
        gpus=gpus or 0,
        conditions=tuple(
            _condition(selection, name, value, inventory)
            for name, value in chunk.resources.items()
            if name not in _NOT_MATCHED
        ),
        shared=arrangement not in ("scatter", "vscatter"),
    )


def _as_one(needs: Sequence[Need]) -> Need:
    return Need(
        cores=sum(need.count * need.cores for need in needs),
        memory_mb=sum(need.count * need.memory_mb for need in needs),
        gpus=sum(need.count * need.gpus for need in needs),
        conditions=needs[0].conditions,
    )


def _condition(selection: Selection, name: str, value: str, inventory: Inventory) -> NodeCondition:
    if name in ("host", "vnode"):
        names = _vnodes_named(name, value, inventory.settings)
        return NodeCondition(f"{name}={value}", lambda group: group.names[0] in names)
    plain = has_attribute(name, value)
    definition = selection.definition(name)
    read = READERS.get(definition.type) if definition else None
    if definition is None and value.lower() in ("true", "false"):
        read = read_truth
    if read is None:
        return plain
    wanted = lenient(read, value) or 0

    def holds(group: NodeGroup) -> bool:
        has = lenient(read, group.attributes.get(name)) or 0
        return bool(has == wanted if read is read_truth else has >= wanted)

    return replace(plain, holds=holds)


def _vnodes_named(resource: str, value: str, settings: Mapping[str, str]) -> list[str]:
    if resource == "vnode":
        return [value]
    host = value.lower() if HOST + value.lower() in settings else value.partition(".")[0].lower()
    return settings.get(HOST + host, host).split(",")


def _with_named_nodes_apart(inventory: Inventory, chunks: Sequence[Chunk]) -> Inventory:
    """A vnode that a chunk names is no longer like the others of its group."""
    groups, settings = inventory.node_groups, {}
    named = {(k, v) for c in chunks for k, v in c.resources.items() if k in ("host", "vnode")}
    for resource, value in sorted(named):
        names = _vnodes_named(resource, value, inventory.settings)
        settings[f"{LAYOUT}.{value}"] = "1"
        groups = tuple(
            replace(part, attributes={**part.attributes, LAYOUT: value})
            if part.names[0] in names
            else part
            for group in groups
            for part in split_group(group, names)
        )
    if not named:
        return inventory
    return replace(inventory, node_groups=groups, settings={**inventory.settings, **settings})


def _room_on_hosts(need: Need, groups: Sequence[NodeGroup], inventory: Inventory) -> int:
    """How many of these chunks fit, where the vnodes of a host may serve one together."""
    return sum(
        hosts * need.pieces_in(cores, memory, gpus)
        for hosts, cores, memory, gpus in _hosts(need, groups, inventory)
    )


def _hosts(
    need: Need, groups: Sequence[NodeGroup], inventory: Inventory
) -> Iterator[tuple[int, int, int, int]]:
    """For each kind of host: their number, and the cores, memory and GPUs that suit on each."""
    by_layout = defaultdict(list)
    for group in groups:
        if not all(condition.holds(group) for condition in need.conditions):
            continue
        if LAYOUT in group.attributes:
            by_layout[group.attributes[LAYOUT]].append(group)
        else:
            yield len(group.names), group.cores, group.memory_mb, need.gpus_of(group)
    for layout, parts in by_layout.items():
        hosts = int(inventory.settings[f"{LAYOUT}.{layout}"])
        yield (
            hosts,
            sum(part.cores * len(part.names) for part in parts) // hosts,
            sum(part.memory_mb * len(part.names) for part in parts) // hosts,
            sum(need.gpus_of(part) * len(part.names) for part in parts) // hosts,
        )
