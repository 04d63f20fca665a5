"""Whether the server's vnodes can hold a job's chunks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.job import Word
from slipway.model.request import Request, Verdict
from slipway.schedulers.arguments.options import lenient
from slipway.schedulers.matching.limits import Obstacle
from slipway.schedulers.matching.needs import Need, NodeCondition, has_attribute
from slipway.schedulers.matching.nodes import split_group
from slipway.schedulers.matching.queues import groups_of
from slipway.schedulers.matching.start import Search
from slipway.schedulers.pbs.chunks import Chunk
from slipway.schedulers.pbs.definitions import BUILT_IN
from slipway.schedulers.pbs.inventory import HOST, LAYOUT, SERVER, server_of, under
from slipway.schedulers.pbs.qsub import QSUB
from slipway.schedulers.pbs.resource_list import spell_resource
from slipway.schedulers.pbs.selection import SIZES, Selection, asked_of_pbs, size_of
from slipway.schedulers.pbs.values import READERS, read_truth
from slipway.schedulers.pbs.verdict.amounts import (
    Amounts,
    in_words,
    part_of_request,
    read_amount,
    read_amounts,
)
from slipway.schedulers.pbs.verdict.applicant import Applicant
from slipway.schedulers.pbs.verdict.packing import Part, clashes, hosts_of, room_for
from slipway.schedulers.pbs.verdict.queues import Fit, Routing, match_in

_NOT_MATCHED = {*SIZES, "mpiprocs", "ompthreads", "nchunk", "vmem", "aoe", "eoe"}


def verdict_on(
    selection: Selection, request: Request, inventory: Inventory, applicant: Applicant
) -> Verdict:
    managers = inventory.settings.get(f"{SERVER}managers", "").split(",")
    is_manager = any(each.partition("@")[0] == applicant.user for each in managers)
    if "soft_walltime" in selection.asked.last and not is_manager:
        why = "only a manager of the server may set soft_walltime"
        return Verdict(False, why, inventory.taken_at, about=("seconds",))
    job = PbsJob(selection, request, inventory)
    return Routing(inventory, applicant, job).verdict(request.queue)


@dataclass(frozen=True, slots=True)
class PbsJob:
    selection: Selection
    request: Request
    inventory: Inventory

    @property
    def obeys_scheduling(self) -> bool:
        return True

    def groups_in(self, queue: Queue, applicant: Applicant) -> tuple[str, ...]:
        return applicant.groups

    def amounts_in(self, queue: Queue | None) -> Amounts:
        chunks = self.chunks_in(queue)
        sums: dict[str, float] = defaultdict(float)
        for chunk in chunks:
            for name, amount in read_amounts({"ncpus": "1", **chunk.resources}).items():
                sums[name] += amount * chunk.times
        given = {name: each.text for name, each in self.selection.asked.last.items()}
        if "min_walltime" in given:  # the scheduler may shorten such a job to this
            given["walltime"] = given["min_walltime"]
        nodect = sum(chunk.times for chunk in chunks)
        return {**read_amounts(_defaults(queue) | given), **sums, "nodect": nodect}

    def chunks_in(self, queue: Queue | None) -> list[Chunk]:
        defaults = under(queue.attributes if queue else {}, "default_chunk.")
        if self.selection.asked.last.keys().isdisjoint({"select", "nodes"}):
            belongs = self.selection.belongs_in_chunk
            defaults |= {name: text for name, text in _defaults(queue).items() if belongs(name)}
        return [replace(c, resources=defaults | dict(c.resources)) for c in self.selection.chunks]

    def on_the_nodes(self, queue: Queue | None) -> Fit:
        fit = self._placed(queue)
        if (verdict := fit.verdict).fits is False:
            return fit
        asked, waits = self.amounts_in(queue), []
        pools = {"the cluster": server_of(self.inventory)}
        pools |= {queue.name: dict(queue.attributes)} if queue else {}
        for owner, attributes in pools.items():
            for name, total in read_amounts(under(attributes, "resources_available.")).items():
                used = read_amount(attributes.get(f"resources_assigned.{name}")) or 0
                has, about = f"{owner} has {in_words(name, total)}", part_of_request(name)
                if (wanted := asked.get(name, 0)) > total:
                    why = f"{has}; you asked for {in_words(name, wanted, named=False)}"
                    return Fit(Verdict(False, why, verdict.taken_at, about=about))
                if wanted and wanted > total - used:
                    wait = f"{has}, with {in_words(name, used, named=False)} in use"
                    waits.append(Obstacle(wait, about))
        unchecked = (*verdict.unchecked, *self._unseen(pools))
        return Fit(replace(verdict, unchecked=unchecked), fit.search, tuple(waits))

    def _unseen(self, pools: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
        """The scheduler may count a licence with a script, and the server knows nothing of it."""
        for name in sorted(self.selection.asked.last.keys() - BUILT_IN.keys()):
            definition = self.selection.definition(name)
            is_a_count = not definition or (definition.type == "long" and not definition.in_chunk)
            if is_a_count and not any(f"resources_available.{name}" in p for p in pools.values()):
                yield f"how much {name} is free"

    def _placed(self, queue: Queue | None) -> Fit:
        selection, chunks = self.selection, self.chunks_in(queue)
        arrangement = _arrangement(selection)
        inventory = _with_named_nodes_apart(self.inventory, chunks)
        groups = groups_of(inventory, queue)
        hosts = hosts_of(groups, inventory)
        needs = [_need(selection, chunk, arrangement, inventory) for chunk in chunks]
        parts = [Part(n, _used_up(selection, c)) for n, c in zip(needs, chunks, strict=True)]
        if arrangement == "pack" and len({tuple(c.text for c in n.conditions) for n in needs}) == 1:
            needs = [_as_one(needs)]
        spanning = [
            sum(need.pieces_on(group) * len(group.names) for group in groups)
            < need.count
            <= room_for(Part(need), hosts, one_on_each=not need.shared)
            for need in needs
        ]
        # Every vnode that meets its conditions can give a part of a chunk that spans.
        held = [
            Need(conditions=n.conditions) if s else n for n, s in zip(needs, spanning, strict=True)
        ]
        verdict = match_in(
            inventory, queue, self.request, held, detail=lambda group: f"priority {group.priority}"
        )
        for why, about in clashes(parts, hosts, arrangement) if verdict.fits else ():
            return Fit(Verdict(False, why, inventory.taken_at, about=about))
        if verdict.fits and any(spanning):
            nodes = verdict.text.rpartition(", ")[0]
            text = f"{nodes} together, since a chunk may span a host's vnodes"
            return Fit(replace(verdict, text=text, unchecked=("whether enough vnodes are free",)))
        # The inventory has what is free of cores, memory and GPUs alone.
        unseen = dict.fromkeys(f"how much {name} is free" for part in parts for name in part.others)
        if arrangement == "pack" and len(needs) > 1:
            unseen["whether one host has room"] = None
        unpaused = queue and replace(queue, paused=False)  # the route says so, in its own words
        search = Search(inventory, unpaused, groups, needs)
        return Fit(replace(verdict, unchecked=tuple(unseen)), search)


def selection_of(job: Mapping[str, str], inventory: Inventory) -> Selection:
    """Of a job that qstat lists."""
    given = {name: job.get(f"Resource_List.{name}") for name in ("select", "place")}
    texts = [spell_resource(name, value) for name, value in given.items() if value]
    line = QSUB.parse(Word(each) for text in texts for each in ("-l", text))
    return Selection(asked_of_pbs(line), inventory)


def largest_need(job: Mapping[str, str], inventory: Inventory) -> Need | None:
    """Of a job that qstat lists."""
    selection = selection_of(job, inventory)
    chunks, arrangement = selection.asked.chunks("select"), _arrangement(selection)
    needs = [_need(selection, chunk, arrangement, inventory) for chunk in chunks]
    return max(needs, key=lambda need: need.count * need.cores, default=None)


def _arrangement(selection: Selection) -> str:
    return selection.place.arrangement or ("scatter" if "nodes" in selection.asked.last else "")


def _defaults(queue: Queue | None) -> dict[str, str]:
    """A job gets a queue's maximum of whatever it does not name and has no default."""
    attributes = queue.attributes if queue else {}
    return under(attributes, "resources_max.") | under(attributes, "resources_default.")


def _used_up(selection: Selection, chunk: Chunk) -> Amounts:
    return {
        name: amount
        for name, amount in read_amounts(chunk.resources).items()
        if name not in _NOT_MATCHED and (known := selection.definition(name)) and known.is_used_up
    }


def lacks(selection: Selection, group: NodeGroup, name: str, value: str) -> bool:
    """Whether such a vnode should not have been given to a chunk that asks for this."""
    if name in _NOT_MATCHED or name in ("host", "vnode") or selection.inventory is None:
        return False
    return not _condition(selection, name, value, selection.inventory).holds(group)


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
        all_cores=selection.place.sharing in ("excl", "exclhost")
        or "#excl" in (selection.asked.text("nodes") or ""),
    )


def _as_one(needs: Sequence[Need]) -> Need:
    return Need(
        cores=sum(need.count * need.cores for need in needs),
        memory_mb=sum(need.count * need.memory_mb for need in needs),
        gpus=sum(need.count * need.gpus for need in needs),
        conditions=needs[0].conditions,
        all_cores=needs[0].all_cores,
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
        may_span = definition and definition.is_used_up and has and LAYOUT in group.attributes
        return bool(has == wanted if read is read_truth else has >= wanted or may_span)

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
