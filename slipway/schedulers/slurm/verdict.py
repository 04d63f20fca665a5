"""Whether Slurm can run a job, and when, by its stored inventory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.request import Request, Verdict
from slipway.model.wording import counted, duration_in_words, listed, size_in_words
from slipway.schedulers.arguments.options import CommandLine
from slipway.schedulers.matching.limits import Obstacle
from slipway.schedulers.matching.needs import Need, NodeCondition, has_feature, shortfall
from slipway.schedulers.matching.nodes import only_nodes
from slipway.schedulers.matching.queues import (
    groups_of,
    in_any_queue,
    match_nodes,
    queue_named,
    soonest_first,
)
from slipway.schedulers.matching.start import Search, with_start
from slipway.schedulers.slurm.constraint import Constraint
from slipway.schedulers.slurm.placement import Placement
from slipway.schedulers.slurm.shape import Shape
from slipway.schedulers.slurm.usage import limits
from slipway.schedulers.slurm.usage.limits import Policy
from slipway.schedulers.slurm.values import UNLIMITED

# Each can delay a job in a way that the inventory does not show.
_NOT_FOLLOWED = (
    *("--begin", "--dependency", "--array", "--deadline", "--contiguous", "--switches"),
    *("--bb", "--bbf", "--nodefile", "--clusters"),
)


def verdict_on(line: CommandLine, shape: Shape, request: Request, inventory: Inventory) -> Verdict:
    if any(each.fault and each.value is None for each in line.arguments):
        return Verdict(None, "an argument could not be read", inventory.taken_at)
    constraint: Constraint = line.value("--constraint") or Constraint(())
    if why := _unknown_feature(constraint, inventory):
        return Verdict(False, why, inventory.taken_at, about=("features",))
    account, qos = (name and name.lower() for name in (request.account, request.qos))
    # With --time-min, Slurm shortens the job as far as that to start it.
    seconds = line.value("--time-min") or request.seconds
    request = replace(request, account=account, qos=qos, seconds=seconds)
    if qos and "," in qos:  # since 24.11, Slurm takes the one that starts the job first
        levels = (replace(request, qos=each) for each in qos.split(","))
        return _best(verdict_on(line, shape, each, inventory) for each in levels)
    names = dict.fromkeys(request.queue.split(",")) if request.queue else [None]
    requests = [replace(request, queue=name) for name in names]
    if len(requests) > 1 and inventory.settings.get("EnforcePartLimits") == "ALL":
        refusals = (_over_any_limit(line, shape, each, inventory) for each in requests)
        if why := next(filter(None, refusals), None):
            return Verdict(False, why, inventory.taken_at)
    verdicts = {
        each.queue or "": _best(
            _in_partition(line, shape, each, choice, inventory) for choice in constraint.choices()
        )
        for each in requests
    }
    verdict = in_any_queue(verdicts)
    if verdict.fits and any(name and not queue_named(inventory, name) for name in names):
        # The inventory leaves out those that are closed to the user, which Slurm passes over.
        text = f"{verdict.text}. Slurm refuses a job that names a partition which does not exist"
        return replace(verdict, fits=None, text=text) if inventory.queues else verdict
    if verdict.fits is False and not request.queue and "JobSubmitPlugins" in inventory.settings:
        text = f"{verdict.text}, but this cluster may choose another partition"
        return replace(verdict, fits=None, text=text)
    return verdict


def _best(verdicts: Iterator[Verdict]) -> Verdict:
    return min(verdicts, key=soonest_first)


def _over_any_limit(
    line: CommandLine, shape: Shape, request: Request, inventory: Inventory
) -> str | None:
    """Each of several partitions must allow the job, though only one need have nodes for it."""
    policy = Policy(inventory, queue_named(inventory, request.queue), request)
    inventory = policy.as_applied()
    by_limits = match_nodes(inventory, policy.request, [], queue_word="partition")
    if by_limits.fits is False:
        return by_limits.text
    if (queue := queue_named(inventory, request.queue)) is None:
        return None
    cores = sum(group.cores * len(group.names) for group in groups_of(inventory, queue))
    if shape.all_cores > cores:
        return f"{queue.name} has {counted(cores, 'core')}; you asked for {shape.all_cores:,}"
    return next((each.text for each in _over_limits(queue, line, shape, Need())), None)


def _unknown_feature(constraint: Constraint, inventory: Inventory) -> str | None:
    """Slurm refuses one even where another would do."""
    groups = inventory.node_groups
    for name in constraint.features if groups else ():
        if not any(name in group.features for group in groups):
            return shortfall(Need(conditions=(has_feature(name),)), groups, "node")
    return None


def _in_partition(
    line: CommandLine, shape: Shape, request: Request, constraint: Constraint, inventory: Inventory
) -> Verdict:
    def never(why: Obstacle) -> Verdict:
        verdict = Verdict(False, why.text, inventory.taken_at, about=why.about)
        return _unless_rewritten(verdict, policy)

    policy = Policy(inventory, queue_named(inventory, request.queue), request)
    inventory, booking = policy.as_applied(), line.value("--reservation")
    queue = queue_named(inventory, request.queue)
    policy = replace(policy, queue=queue)
    if why := next(policy.refusals(has_reservation=bool(booking)), None):
        return never(why)
    waits = [Obstacle("it is submitted on hold")] if line.value("--hold") else []
    unchecked = [*policy.unchecked(), *_not_followed(line, shape, constraint, queue)]
    if reservation := next((x for x in inventory.reservations if x.name == booking), None):
        if (may_use := policy.may_use(reservation)) is False:
            return never(Obstacle(f"the reservation {booking} is not for you", ("reservation",)))
        waits += limits.reservation_wait(reservation, inventory.taken_at)
        if not (may_use and reservation.node_groups):
            unchecked.append(f"your place in the reservation {booking}")
        inventory = replace(inventory, node_groups=reservation.node_groups, reservations=())
        queue = queue and replace(queue, waiting=None, unplanned=0)
    elif booking and ("," in booking or "reservations" in inventory.unseen):
        unchecked.append(f"the reservation {booking}")
    elif booking:
        return never(Obstacle(f"there is no reservation {booking}", ("reservation",)))

    named: Sequence[str] = line.value("--nodelist") or ()
    if named and (missing := _absent(named, groups_of(inventory, queue))):
        where = queue.name if queue else "the cluster"
        return never(Obstacle(f"{where} has no node {listed(missing)}", ("nodes",)))
    placement = Placement.of(shape, queue, inventory, whole_nodes=line.value("--exclusive") is True)
    only_named = len(named) >= max(shape.least_nodes, shape.most_nodes or shape.tasks)
    if only_named:
        placement = placement.on_nodes(min(len(set(named)), shape.most_nodes or len(named)))
    elif named:
        unchecked.append("--nodelist")
    inventory = _narrowed(inventory, named if only_named else (), line.value("--exclude") or ())
    need = placement.need(tuple(_conditions(constraint, line, shape)))
    verdict = match_nodes(inventory, policy.request, [need], queue_word="partition")
    if verdict.fits is False:
        return _unless_rewritten(verdict, policy)
    groups = [group for group in groups_of(inventory, queue) if need.pieces_on(group)]
    reasons = [*_over_limits(queue, line, shape, need)] if queue else []
    if verdict.fits:
        reasons += (Obstacle(text, ("cores", "nodes")) for text in placement.shortfalls(groups))
        reasons += (Obstacle(f"{x} could not take it", ("nodes",)) for x in _absent(named, groups))
        reasons += (
            Obstacle(x, ("features",)) for x in _short_of_counted_features(constraint, groups)
        )
    if reasons:
        return never(reasons[0])

    licences = limits.read_licences(line.value("--licenses") or "")
    if licences and ("licences" in inventory.unseen or "|" in line.value("--licenses")):
        licences = {}
        unchecked.append("licences")
    seconds = policy.seconds(request.seconds or line.value("--time"))
    amounts = placement.amounts(need, groups) | {"seconds": seconds or 0}
    amounts |= {f"licence:{name}": count for name, count in licences.items()}
    amounts = policy.counted_as(amounts, time_is_open=not request.seconds)
    by_limits = policy.stop(amounts, takes_whole_nodes=need.all_cores or need.all_memory)
    if stop := limits.licence_stop(licences, inventory) or by_limits:
        return never(stop)
    waits += (*policy.waits(amounts), *limits.licence_waits(licences, inventory))
    search = Search(inventory, queue, groups, [need])
    if placement.may_spread:
        most = placement.most_nodes or max(shape.tasks, shape.gpus)
        search = replace(search, holds=placement.holds, most_nodes=most)
    return with_start(replace(verdict, unchecked=tuple(unchecked)), search, seconds, waits)


def _unless_rewritten(verdict: Verdict, policy: Policy) -> Verdict:
    """A site's plugin may give a job that names no account or QoS another than the default."""
    defaults = [
        name
        for part, name, value in (
            ("account", "account", policy.account),
            ("qos", "QoS", policy.qos),
        )
        if value and not getattr(policy.asked, part)
        if part in verdict.about or f"{name} {value}" in verdict.text
    ]
    if not defaults or "JobSubmitPlugins" not in policy.inventory.settings:
        return verdict
    text = f"{verdict.text}, but this cluster may choose another {defaults[0]}"
    return replace(verdict, fits=None, text=text)


def _not_followed(
    line: CommandLine, shape: Shape, constraint: Constraint, queue: Queue | None
) -> Iterator[str]:
    yield from (option for option in _NOT_FOLLOWED if line.value(option))
    yield from (f"free {gres.name}" for gres in shape.gres if gres.name != "gpu")
    if isinstance(line.value("--exclusive"), str) or (
        queue and "ExclusiveUser" in queue.attributes
    ):
        yield "who else is on the nodes"
    if any(term.count for term in constraint.walk()):
        yield "how many nodes with each feature are free"


def _conditions(constraint: Constraint, line: CommandLine, shape: Shape) -> Iterator[NodeCondition]:
    if constraint.is_plain:
        yield from map(has_feature, constraint.features)
    elif given := line.last("--constraint"):
        yield NodeCondition(
            f"the features {given.text}", lambda group: constraint.holds(group.features)
        )
    for gres in shape.gres:
        if gres.name != "gpu" or (gres.type and not shape.gpu_type):
            yield _has_gres(gres.name, gres.type, gres.count)


def _has_gres(name: str, kind: str | None, count: int) -> NodeCondition:
    def holds(group: NodeGroup) -> bool:
        if name == "gpu":
            return group.gpus.get(kind or "", 0) >= count
        return int(group.attributes.get(name, 0)) >= count

    return NodeCondition(":".join(filter(None, [name, kind, str(count)])), holds)


def _over_limits(queue: Queue, line: CommandLine, shape: Shape, need: Need) -> Iterator[Obstacle]:
    own = {name: int(text) for name, text in queue.attributes.items() if text.isdecimal()}
    if line.value("--time") == UNLIMITED and queue.max_seconds:
        most = duration_in_words(queue.max_seconds)
        yield Obstacle(f"{queue.name} allows {most}; you asked for no limit", ("seconds",))
    if queue.max_nodes and shape.most_nodes > queue.max_nodes:
        text = f"{counted(queue.max_nodes, 'node')}; you asked for up to {shape.most_nodes:,}"
        yield Obstacle(f"{queue.name} allows {text}", ("nodes",))
    if line.value("--nodes") and shape.least_nodes < own.get("MinNodes", 0):
        least = counted(own["MinNodes"], "node")
        yield Obstacle(f"{queue.name} takes jobs of at least {least}", ("nodes",))
    if 0 < own.get("MaxMemPerNode", 0) < (shape.memory_per_node or 0):
        most = size_in_words(own["MaxMemPerNode"])
        yield Obstacle(f"{queue.name} allows {most} on each node", ("memory_mb",))
    if need.cores > own.get("MaxCPUsPerNode", need.cores):
        most = counted(own["MaxCPUsPerNode"], "core")
        yield Obstacle(f"{queue.name} allows {most} on each node", ("cores",))


def _short_of_counted_features(constraint: Constraint, groups: list[NodeGroup]) -> Iterator[str]:
    for term in constraint.walk():
        have = sum(
            len(group.names) for group in groups if term.count and term.holds(group.features)
        )
        if term.count and have < term.count:
            what = term.part if isinstance(term.part, str) else listed(list(term.part.features))
            yield f"{counted(have, 'node')} with {what} could take it; you asked for {term.count}"


def _absent(named: Sequence[str], groups: list[NodeGroup]) -> list[str]:
    return sorted(set(named).difference(*(group.names for group in groups))) if groups else []


def _narrowed(inventory: Inventory, only: Sequence[str], without: Sequence[str]) -> Inventory:
    """The one step whose cost grows with the nodes, and only for --nodelist and --exclude."""
    if not only and not without:
        return inventory
    wanted, unwanted = set(only), set(without)

    def is_kept(name: str) -> bool:
        return name not in unwanted and (not wanted or name in wanted)

    groups = (only_nodes(group, is_kept) for group in inventory.node_groups)
    return replace(inventory, node_groups=tuple(group for group in groups if group.names))
