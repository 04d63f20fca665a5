"""Whether LSF's queues and hosts have what a job asks for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from slipway.model.inventory import Inventory, NodeGroup
from slipway.model.request import Request, Verdict
from slipway.schedulers.lsf.asked import Asked
from slipway.schedulers.lsf.requirement import Choice, ResourceTest
from slipway.schedulers.matching.needs import Need, NodeCondition
from slipway.schedulers.matching.nodes import split_group
from slipway.schedulers.matching.queues import in_any_queue, match
from slipway.schedulers.matching.summary import hardware


def verdict_on(asked: Asked, request: Request, inventory: Inventory) -> Verdict:
    if asked.is_compound:
        return Verdict(None, "Slipway does not match requirements in { }", inventory.taken_at)
    groups = inventory.node_groups
    for name in _hosts_named(asked, inventory):
        groups = tuple(part for group in groups for part in split_group(group, [name]))
    # LSF takes the first of the named queues, or of the default ones, that suits the job.
    queues = asked.queues or [each.name for each in inventory.queues if each.default] or [""]
    need, narrowed = _need(asked, inventory), replace(inventory, node_groups=groups)
    return in_any_queue(
        {name: match(narrowed, replace(request, queue=name or None), [need]) for name in queues}
    )


def has_model(group: NodeGroup, model: str) -> bool:
    """LSF takes a model with or without its brand and its -MEMORY."""
    wanted = _letters(re.sub(r"-\d+\w*$", "", model))
    return any(wanted in _letters(each) for each in group.gpus)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def _hosts_named(asked: Asked, inventory: Inventory) -> Iterator[str]:
    for test in (test for choice in asked.select for test in choice):
        if test.name == "hname":
            yield test.value
        elif test.name not in inventory.settings:
            yield test.name


def _need(asked: Asked, inventory: Inventory) -> Need:
    conditions = [_condition(choice, asked, inventory) for choice in asked.select]
    if (gpus := asked.gpus) and (model := gpus.model):
        typed = NodeCondition(f"{model} GPUs", lambda g: has_model(g, model), lambda g: g.gpus)
        conditions.append(typed)
    tasks = asked.tasks_per_host
    need = Need(
        asked.hosts or asked.tasks,
        tasks or 1,
        asked.memory_mb(tasks or 1),
        gpus.count * ((tasks or 1) if gpus.per_task else 1) if gpus else 0,
        conditions=tuple(conditions),
    )
    return need if tasks else _spread(need, asked)


def _spread(need: Need, asked: Asked) -> Need:
    """Tasks that land on one host share what the job reserves for each host."""
    memory_is_shared = asked.memory_mb(2) == need.memory_mb
    gpus_are_shared = not (asked.gpus and asked.gpus.per_task)
    once = Need(
        cores=0, memory_mb=need.memory_mb * memory_is_shared, gpus=need.gpus * gpus_are_shared
    )
    wanted = hardware(Request(memory_mb=once.memory_mb, gpus=once.gpus))
    room = (NodeCondition(wanted, lambda group: once.pieces_on(group) > 0),) if wanted else ()
    return replace(
        need,
        memory_mb=need.memory_mb - once.memory_mb,
        gpus=need.gpus - once.gpus,
        conditions=(*need.conditions, *room),
        shared=True,
    )


def _condition(choice: Choice, asked: Asked, inventory: Inventory) -> NodeCondition:
    def offered(group: NodeGroup) -> tuple[str, ...]:
        if not choice[0].relation:
            return group.features
        return (group.attributes.get(choice[0].name, ""),)

    return NodeCondition(
        " or ".join(map(str, choice)),
        lambda group: any(_may_hold(test, group, asked, inventory) for test in choice),
        offered,
    )


def _may_hold(test: ResourceTest, group: NodeGroup, asked: Asked, inventory: Inventory) -> bool:
    """True also where the inventory cannot tell, as for a load."""
    if not test.value:
        if inventory.settings.get(test.name, "Boolean") != "Boolean":
            return True
        return (test.name in group.features or group.names == (test.name,)) != bool(test.relation)
    if test.name in ("mem", "maxmem") and test.relation in (">", ">="):
        return group.memory_mb >= (asked.megabytes(test.value) or 0)
    actual = group.names[0] if test.name == "hname" else group.attributes.get(test.name)
    if actual is None or test.value in ("any", "local") or test.relation not in ("=", "==", "!="):
        return True
    return (actual.lower() == test.value.lower()) != (test.relation == "!=")
