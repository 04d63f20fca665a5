"""Whether Grid Engine's queues and hosts have what a job asks for."""

import math
import operator
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from slipway.model.diagnostics import nearest
from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.request import Request, Verdict
from slipway.model.wording import listed
from slipway.schedulers.matching.needs import Need, NodeCondition
from slipway.schedulers.matching.nodes import split_group
from slipway.schedulers.matching.queues import match
from slipway.schedulers.sge.asked import Asked, GivenResource
from slipway.schedulers.sge.inventory import (
    ResourceDefinition,
    allocation_rules,
    definition_of,
    is_measured,
)
from slipway.schedulers.sge.values import READERS

_RELATIONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}
_OF_THE_QUEUE = ("h_rt", "s_rt", "h_cpu", "s_cpu", "hostname", "qname", "slots")
_BEYOND_WILDCARDS = re.compile(r"[!&()@]")  # such a pattern is taken to match


def verdict_on(asked: Asked, request: Request, inventory: Inventory) -> Verdict:
    if why := next(_refusals(asked, inventory), None):
        return Verdict(False, why, inventory.taken_at)
    queues = _candidates(asked, request, inventory)
    names = {each.name for each in queues}
    groups = [each for each in inventory.node_groups if not names.isdisjoint(each.queues or ())]
    groups, on_host = _on_named_hosts(asked, groups)
    request = replace(request, queue=queues[0].name if len(queues) == 1 else None)
    narrowed = replace(inventory, node_groups=tuple(groups))
    verdicts = [
        match(narrowed, request, [replace(need, conditions=(*on_host, *need.conditions))])
        for need in _needs(asked, request, inventory)
    ]
    return next((each for each in verdicts if each.fits), verdicts[0])


def _matches(patterns: str, text: str) -> bool:
    if _BEYOND_WILDCARDS.search(patterns):
        return True
    return any(fnmatchcase(text, pattern) for pattern in patterns.split("|"))


def _refusals(asked: Asked, inventory: Inventory) -> Iterator[str]:
    for name in asked.last:
        if (definition := definition_of(inventory, name)) is None:
            names = [key.split()[1] for key in inventory.settings if key.startswith("resource ")]
            near = nearest(name, names)
            yield f"the cluster has no resource {name}" + (f"; there is {near}" if near else "")
        elif definition.requestable == "NO":
            yield f"jobs may not ask for {name}"
    names = [each.name for each in inventory.queues]
    for pattern in _queue_patterns(asked):
        if not any(_matches(pattern, name) for name in names):
            yield f"there is no queue {pattern}; you can use {listed(names) or 'none'}"
    if asked.parallel and not _rules(asked, inventory):
        known = listed(sorted(allocation_rules(inventory))) or "none"
        yield f"there is no parallel environment {asked.parallel.environment}; there are {known}"
    elif asked.parallel and not _with_environment(asked, _named(asked, inventory)):
        where = listed([each.name for each in _with_environment(asked, list(inventory.queues))])
        cure = f"it is only in {where}" if where else "no queue has it"
        yield f"the queue lacks the parallel environment {asked.parallel.environment}; {cure}"
    elif asked.parallel and all(
        rule.isdecimal() and asked.slots % max(int(rule), 1) for rule in _rules(asked, inventory)
    ):
        name, each = asked.parallel.environment, _rules(asked, inventory)[0]
        yield f"{name} gives {each} cores at a time; you asked for {asked.slots}"


def _queue_patterns(asked: Asked) -> list[str]:
    by_resource = asked.text("qname")
    return [each.partition("@")[0] or "*" for each in asked.queues or filter(None, [by_resource])]


def _named(asked: Asked, inventory: Inventory) -> list[Queue]:
    patterns = _queue_patterns(asked) or ["*"]
    return [q for q in inventory.queues if any(_matches(each, q.name) for each in patterns)]


def _with_environment(asked: Asked, queues: list[Queue]) -> list[Queue]:
    if not (parallel := asked.parallel):
        return queues
    return [
        queue
        for queue in queues
        if any(_matches(parallel.environment, pe) for pe in queue.attributes["pe_list"].split())
    ]


def _candidates(asked: Asked, request: Request, inventory: Inventory) -> list[Queue]:
    """The queues that would take the job, or else the one that comes nearest."""
    queues = _with_environment(asked, _named(asked, inventory))
    queues.sort(key=lambda each: (not each.open, -(each.max_seconds or math.inf)))
    seconds = request.seconds or 0
    return [q for q in queues if q.open and seconds <= (q.max_seconds or math.inf)] or queues[:1]


def _on_named_hosts(
    asked: Asked, groups: list[NodeGroup]
) -> tuple[list[NodeGroup], tuple[NodeCondition, ...]]:
    in_queues = [each.partition("@")[2] for each in asked.queues]
    wanted = asked.text("hostname") or ("|".join(in_queues) if all(in_queues) else "")
    if not wanted or _BEYOND_WILDCARDS.search(wanted):
        return groups, ()
    short = "|".join(each.partition(".")[0] for each in wanted.lower().split("|"))
    every = (name for group in groups for name in group.names)
    names = {name for name in every if _matches(short, name.lower().partition(".")[0])}
    named = NodeCondition(f"the name {wanted}", lambda group: group.names[0] in names)
    return [part for group in groups for part in split_group(group, names)], (named,)


def _rules(asked: Asked, inventory: Inventory) -> list[str]:
    if not (parallel := asked.parallel):
        return ["$pe_slots"]
    rules = allocation_rules(inventory)
    return [rule for name, rule in rules.items() if _matches(parallel.environment, name)]


def _needs(asked: Asked, request: Request, inventory: Inventory) -> Iterator[Need]:
    """One for each way in which a matching parallel environment places slots."""
    for rule in dict.fromkeys(_rules(asked, inventory)):
        fixed = max(int(rule), 1) if rule.isdecimal() else None
        cores = asked.slots if rule == "$pe_slots" else fixed or 1
        spread = rule != "$pe_slots" and not fixed
        gpu = definition_of(inventory, asked.settings.gpu_resource)
        taken = _taken(gpu, asked.text(gpu.name), cores) if gpu and not spread else None
        is_counted = gpu and taken and taken < math.inf and not is_measured(inventory, gpu.name)
        gpus = math.ceil(taken) if taken and is_counted else 0
        others = (
            g for g in asked.last.values() if not gpus or g.name != asked.settings.gpu_resource
        )
        yield Need(
            math.ceil(asked.slots / cores),
            cores,
            memory_mb=(request.memory_mb or 0) * cores // asked.slots,
            gpus=gpus,
            conditions=tuple(filter(None, (_condition(g, inventory, cores) for g in others))),
            shared=spread,
        )


def _taken(definition: ResourceDefinition, text: str | None, cores: int) -> float | None:
    """How much of a resource a job with `cores` on a host takes there."""
    amount = definition.amount(text)
    return amount and amount * (cores if definition.consumable == "YES" else 1)


def _condition(given: GivenResource, inventory: Inventory, cores: int) -> NodeCondition | None:
    """None where the stored hosts cannot tell."""
    definition = definition_of(inventory, given.name)
    if (
        not definition
        or definition.name in _OF_THE_QUEUE
        or is_measured(inventory, definition.name)
    ):
        return None
    wanted, compare = _taken(definition, given.text, cores), _RELATIONS.get(definition.relation)

    def offered(group: NodeGroup) -> list[str]:
        text = group.attributes.get(definition.name)
        return text.split(",") if text else []

    def fits(text: str) -> bool:
        if wanted is not None and (amount := definition.amount(text)) is not None:
            return bool(compare and compare(wanted, amount))
        if definition.type in ("CSTRING", "HOST"):
            return _matches(given.text.lower(), text.lower())
        return definition.type in READERS or _matches(given.text, text)

    if not compare or wanted == 0 or (wanted is None and definition.relation != "=="):
        return None
    times = f" for each of {cores} cores" if definition.consumable == "YES" and cores > 1 else ""
    return NodeCondition(f"{given}{times}", lambda group: any(map(fits, offered(group))), offered)
