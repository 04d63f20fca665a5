"""The fields that a suggestion may change, and the values that it may give them."""

import math
import re

from slipway.model.form import CHOICE_WIDGETS, NUMBER_WIDGETS, Field
from slipway.plan import Plan
from slipway.planning.form.fields import as_number
from slipway.planning.workings import Workings

_TRIED_WIDGETS = (*CHOICE_WIDGETS, *NUMBER_WIDGETS, "check_box", "text_field")
_MOST_AMOUNTS = 128  # for one field, so that halving them takes seven tries
_WITH_UNIT = re.compile(r"([1-9][0-9]{0,8})( ?[KMGT]i?B?)?", re.IGNORECASE)
_CLOCK = re.compile(r"([0-9]{1,4}):([0-5][0-9]):00")
_CLOCK_STEP_MINUTES = 15


def worth_trying(plan: Plan) -> list[tuple[Field, bool]]:
    """The fields that a user could change, each with whether the command names it. Those lead."""
    if not plan.form:
        return []
    named = {plan.form.cluster_field}.union(*(word.origin.fields for word in plan.words))
    found = [
        (each, each.name in named)
        for each in plan.form.fields
        if each.widget in _TRIED_WIDGETS
        and not (each.fixed or each.hidden or each.readonly or each.multiple)
        and not each.html_attributes.get("disabled")
        and not (plan.request and each.value and each.value == plan.request.account)
    ]
    return sorted(found, key=lambda pair: not pair[1])


def lower_amounts(field: Field) -> list[str]:
    """From the least upwards. Never zero, which often means no limit, or all there is."""
    if field.widget in NUMBER_WIDGETS and (number := as_number(field.value)) is not None:
        step = field.step or (1 if number == int(number) else 0.5)
        return [f"{each:.12g}" for each in _below(number, field.min or 0, step)]
    if field.widget != "text_field":
        return []
    if found := _WITH_UNIT.fullmatch(field.value):
        return [f"{each:.0f}{found[2] or ''}" for each in _below(int(found[1]), 0, 1)]
    if found := _CLOCK.fullmatch(field.value):
        minutes = map(int, _below(int(found[1]) * 60 + int(found[2]), 0, _CLOCK_STEP_MINUTES))
        return [f"{each // 60:02}:{each % 60:02}:00" for each in minutes]
    return []


def _below(number: float, least: float, step: float) -> list[float]:
    if not (step > 0 and least < number < 10**12 and (steps := (number - least) / step) < 10**12):
        return []
    stride = 2 ** max(0, math.ceil(math.log2(steps / _MOST_AMOUNTS)))
    amounts = (round(least + count * step, 9) for count in range(0, math.ceil(steps), stride))
    return [each for each in amounts if 0 < each < number]


def other_choices(name: str, start: Workings) -> list[str]:
    """The options nearest to the chosen one come first."""
    assert start.plan.form
    field = start.plan.form.by_name[name]
    if field.widget == "check_box":
        values = [field.checked_value, field.unchecked_value]
    elif field.widget in CHOICE_WIDGETS:
        offered = (x for x in field.options if not (x.hidden or "disabled" in x.attributes))
        values = list(dict.fromkeys(each.value for each in offered))
    else:
        values = _known_to_the_cluster(field, start)
    here = values.index(field.value) if field.value in values else 0
    nearest_first = sorted(enumerate(values), key=lambda pair: abs(pair[0] - here))
    return [value for _, value in nearest_first if value != field.value]


def _known_to_the_cluster(field: Field, start: Workings) -> list[str]:
    """For a text box that holds a queue or a type of GPU."""
    request, cluster = start.plan.request, start.plan.cluster
    if not (request and cluster and (inventory := start.inputs.surroundings.inventory(cluster))):
        return []
    if field.name == "bc_queue" or field.value == request.queue:
        return [each.name for each in inventory.queues if each.open]
    if field.value == request.gpu_type:
        return sorted({kind for group in inventory.node_groups for kind in group.gpus if kind})
    return []
