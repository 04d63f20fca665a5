from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Origin, Replacement, nearest
from slipway.model.rule import Rule
from slipway.schedulers.htcondor.asked import Asked
from slipway.schedulers.htcondor.expressions import references
from slipway.schedulers.htcondor.findings import advertising
from slipway.schedulers.htcondor.rules import describing
from slipway.schedulers.htcondor.slot_pool import SlotPool
from slipway.schedulers.htcondor.verdict import matching_groups, value_of

RULE = Rule(
    name="slot-attribute",
    why="An expression reads a slot's attribute and gets something else: the job's own, where "
    "both have one and the name lacks `TARGET.`; nothing, where a matching slot lacks it, which "
    "holds the job; or a text with a space, which falls apart in `environment` and `arguments`. "
    "The last two need the cluster's inventory.",
    bad={
        "submit.yml": "script:\n  native:\n    +GPU_DEVICE: 999\n"
        '    arguments: "$$([GPU_DEVICE])"\n    requirements: "TARGET.GPU_DEVICE >= 0"\n'
    },
    good=describing("arguments", "$$([TARGET.GPU_DEVICE])"),
    adapter="htcondor",
)


def find(asked: Asked, pool: SlotPool | None) -> Iterator[Diagnostic]:
    yield from _shadowed(asked, pool)
    if pool is None:
        return
    groups = [group for group, matches in matching_groups(asked, pool) or () if matches]
    for macro, line in asked.macros.items():
        values = {g.names[0]: value_of(macro, asked, pool, g, g.names[0]) for g in groups}
        if slot := next((name for name, value in values.items() if value == "undefined"), None):
            message = f"{macro.written} is undefined on {slot}, where HTCondor would hold the job."
            yield _undefined(message, asked.source(macro) or "", line.origin, pool)
        elif line.name in ("environment", "arguments") and (
            spaced := next((v for v in values.values() if v and " " in v), None)
        ):
            outcome = "the job cannot start" if line.name == "environment" else "it is split"
            message = f"{macro.written} can be {spaced}. That has a space, so {outcome}."
            fix = "Read the attribute in the script, from the file $_CONDOR_MACHINE_AD."
            yield RULE.at(line.origin, "warning", message, fix)


def _undefined(message: str, source: str, origin: Origin, pool: SlotPool) -> Diagnostic:
    name = next((name for _, name in references(source) if not pool.advertises(name)), None)
    if name is None:
        fix = f"Keep to the slots that have it, with requirements: {source} =!= undefined"
        return RULE.at(origin, "warning", message, fix)
    meant = nearest(
        name, (n for n in pool.attribute_names if not n.lower().endswith(f"_{name.lower()}"))
    )
    if meant:
        return RULE.at(origin, "warning", message, f"Write: {meant}", Replacement(name, meant))
    return RULE.at(origin, "warning", message, advertising(name, pool).cure)


def _shadowed(asked: Asked, pool: SlotPool | None) -> Iterator[Diagnostic]:
    uses = [(m.expression, line) for m, line in asked.macros.items() if m.expression]
    uses += [(line.value, line) for line in asked.expressions if line.name == "requirements"]
    named = [(scope, name, line) for text, line in uses for scope, name in references(text)]
    of_slots = {name.lower() for scope, name, _ in named if scope == "target"}
    for scope, name, line in dict.fromkeys(named):
        is_a_slots = name.lower() in of_slots or (pool and pool.advertises(name))
        if not scope and is_a_slots and f"+{name.lower()}" in asked.description.lines:
            message = f"{name} in {line.key} is the job's own +{name}, and not the slot's."
            yield RULE.at(line.origin, "warning", message, f"For the slot's, write: TARGET.{name}")
