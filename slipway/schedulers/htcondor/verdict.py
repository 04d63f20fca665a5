"""The slots that a job matches, and what each of its `$$()` becomes there."""

import shlex
from dataclasses import replace

from slipway.model.inventory import NodeGroup
from slipway.model.request import Match, Verdict
from slipway.schedulers.htcondor.asked import Asked, all_of
from slipway.schedulers.htcondor.evaluation import library
from slipway.schedulers.htcondor.macros import SlotMacro
from slipway.schedulers.htcondor.slot_pool import SlotPool
from slipway.schedulers.htcondor.slots import text_of
from slipway.schedulers.matching.needs import Need, NodeCondition
from slipway.schedulers.matching.queues import match

_CUT_TO_SIZE = ("cpus", "memory", "gpus")  # in the part of a partitionable slot that a job gets


def matching_groups(asked: Asked, pool: SlotPool) -> list[tuple[NodeGroup, bool]] | None:
    """Each group and whether it meets the requirements. None where nothing can tell."""
    if asked.constraint == "":
        return [(group, True) for group in pool.inventory.node_groups]
    found = asked.constraint and pool.partition(asked.constraint)
    return None if found is None else list(found or ())


def verdict_on(asked: Asked, pool: SlotPool) -> Verdict:
    inventory, request = pool.inventory, asked.request
    query = _query(asked, pool)
    if (groups := matching_groups(asked, pool)) is None:
        return Verdict(None, _why_unknown(asked, pool), inventory.taken_at, query=query)
    matching = [group for group, matches in groups if matches]
    first_names = {group.names[0] for group in matching}
    meets = NodeCondition(asked.constraint or "", lambda group: group.names[0] in first_names)
    need = Need(
        cores=request.cores or 1,
        memory_mb=request.memory_mb or 0,
        gpus=request.gpus or 0,
        conditions=(meets,),
    )
    apart = replace(inventory, node_groups=tuple(group for group, _ in groups))
    verdict = match(apart, request, [need], noun="slot", query=query)
    if not asked.macros:
        return verdict
    fitting = [group for group in matching if need.pieces_on(group)]
    return replace(
        verdict, matches=tuple(_filled(m, fitting, asked, pool) for m in verdict.matches)
    )


def _filled(slot: Match, groups: list[NodeGroup], asked: Asked, pool: SlotPool) -> Match:
    group = next(group for group in groups if slot.name in group.names)
    details = []
    for macro in asked.macros:
        value = value_of(macro, asked, pool, group, slot.name)
        if value is None:
            details.append(f"{macro.written} is known once the job starts")
        elif value == "undefined":
            details.append(f"{macro.written} is undefined, which would hold the job")
        else:
            details.append(f"{macro.written} = {text_of(value)}")
    return replace(slot, detail=", ".join(details))


def value_of(
    macro: SlotMacro, asked: Asked, pool: SlotPool, group: NodeGroup, slot: str
) -> str | None:
    """As HTCondor writes it. None where nothing can tell."""
    if (source := asked.source(macro)) is None:
        return None
    if source.lower() in _CUT_TO_SIZE and group.attributes.get("PartitionableSlot") == "true":
        return None
    value = pool.value(source, group, slot)
    return macro.default if value == "undefined" and macro.default is not None else value


def _why_unknown(asked: Asked, pool: SlotPool) -> str:
    if name := pool.unsteady_in(asked.constraint or ""):
        return f"the requirements use {name}, which only the pool itself knows"
    if asked.constraint and library() is None:
        return "the requirements cannot be evaluated without HTCondor's library"
    return "only HTCondor itself can evaluate these requirements"


def _query(asked: Asked, pool: SlotPool) -> str | None:
    if asked.constraint is None:
        return None
    request = asked.request
    sizes = {"Cpus": request.cores, "Memory": request.memory_mb, "GPUs": request.gpus}
    parts = [f"TotalSlot{name} >= {size}" for name, size in sizes.items() if size]
    if pool.advertises("PartitionableSlot"):
        parts.append("DynamicSlot =!= true")
    constraint = all_of([part for part in (asked.constraint, " && ".join(parts)) if part])
    return shlex.join(["condor_status", "-constraint", constraint]) if constraint else None
