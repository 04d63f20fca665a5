"""Whether Slurm can ever run a job, by its stored inventory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.request import Request, Verdict
from slipway.model.wording import counted, duration_in_words, listed, size_in_words
from slipway.schedulers.arguments.options import CommandLine
from slipway.schedulers.matching.needs import Need, NodeCondition, has_feature, shortfall
from slipway.schedulers.matching.queues import groups_of, in_any_queue, match, queue_named
from slipway.schedulers.slurm.constraint import Constraint
from slipway.schedulers.slurm.placement import Placement
from slipway.schedulers.slurm.shape import Shape
from slipway.schedulers.slurm.values import UNLIMITED


def verdict_on(line: CommandLine, shape: Shape, request: Request, inventory: Inventory) -> Verdict:
    if any(each.fault and each.value is None for each in line.arguments):
        return Verdict(None, "an argument could not be read", inventory.taken_at)
    constraint: Constraint = line.value("--constraint") or Constraint(())
    if why := _unknown_feature(constraint, inventory):
        return Verdict(False, why, inventory.taken_at)
    inventory = _as_enforced(inventory)
    request = replace(request, account=request.account and request.account.lower())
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
    first = next(verdicts)
    return first if first.fits else next((each for each in verdicts if each.fits), first)


def _over_any_limit(
    line: CommandLine, shape: Shape, request: Request, inventory: Inventory
) -> str | None:
    """Each of several partitions must allow the job, though only one need have nodes for it."""
    if (by_limits := match(inventory, request, [], queue_word="partition")).fits is False:
        return by_limits.text
    if (queue := queue_named(inventory, request.queue)) is None:
        return None
    cores = sum(group.cores * len(group.names) for group in groups_of(inventory, queue))
    if shape.all_cores > cores:
        return f"{queue.name} has {counted(cores, 'core')}; you asked for {shape.all_cores:,}"
    return next(_over_limits(queue, line, shape, Need()), None)


def _as_enforced(inventory: Inventory) -> Inventory:
    """Unless told otherwise, Slurm takes any account."""
    enforced = "associations" in inventory.settings.get("AccountingStorageEnforce", "")
    return inventory if enforced or not inventory.accounts else replace(inventory, accounts=None)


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
    def never(why: str) -> Verdict:
        return Verdict(False, why, inventory.taken_at)

    queue = queue_named(inventory, request.queue)
    named: Sequence[str] = line.value("--nodelist") or ()
    if named and (missing := _absent(named, groups_of(inventory, queue))):
        return never(f"{queue.name if queue else 'the cluster'} has no node {listed(missing)}")
    placement = Placement.of(shape, queue, inventory, whole_nodes=line.value("--exclusive") is True)
    only_named = len(named) >= max(shape.least_nodes, shape.most_nodes or shape.tasks)
    if only_named:
        placement = placement.on_nodes(min(len(set(named)), shape.most_nodes or len(named)))
    inventory = _narrowed(inventory, named if only_named else (), line.value("--exclude") or ())
    need = placement.need(tuple(_conditions(constraint, line, shape)))
    verdict = match(inventory, request, [need], queue_word="partition")
    if not verdict.fits:
        return verdict
    groups = [group for group in groups_of(inventory, queue) if need.pieces_on(group)]
    reasons = (
        *(_over_limits(queue, line, shape, need) if queue else ()),
        *placement.shortfalls(groups),
        *(f"{name} could not take it" for name in _absent(named, groups)),
        *_short_of_counted_features(constraint, groups),
    )
    return never(reasons[0]) if reasons else verdict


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


def _over_limits(queue: Queue, line: CommandLine, shape: Shape, need: Need) -> Iterator[str]:
    limits = {name: int(text) for name, text in queue.attributes.items() if text.isdecimal()}
    if line.value("--time") == UNLIMITED and queue.max_seconds:
        yield f"{queue.name} allows {duration_in_words(queue.max_seconds)}; you asked for no limit"
    if queue.max_nodes and shape.most_nodes > queue.max_nodes:
        most = counted(queue.max_nodes, "node")
        yield f"{queue.name} allows {most}; you asked for up to {shape.most_nodes:,}"
    if line.value("--nodes") and shape.least_nodes < limits.get("MinNodes", 0):
        yield f"{queue.name} takes jobs of at least {counted(limits['MinNodes'], 'node')}"
    if 0 < limits.get("MaxMemPerNode", 0) < (shape.memory_per_node or 0):
        yield f"{queue.name} allows {size_in_words(limits['MaxMemPerNode'])} on each node"
    if need.cores > limits.get("MaxCPUsPerNode", need.cores):
        yield f"{queue.name} allows {counted(limits['MaxCPUsPerNode'], 'core')} on each node"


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

    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(n for n in names if n not in unwanted and (not wanted or n in wanted))

    groups = tuple(
        replace(
            group,
            names=names,
            vacancies=tuple(replace(each, names=kept(each.names)) for each in group.vacancies),
        )
        for group in inventory.node_groups
        if (names := kept(group.names))
    )
    return replace(inventory, node_groups=groups)
