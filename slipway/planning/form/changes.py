"""What else changes on the page when a user changes one field."""

import uuid
from collections.abc import Mapping

from slipway.model.app import App
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.form import CHOICE_WIDGETS, Field
from slipway.planning.form.dynamics import active_effects, clamped
from slipway.planning.form.fill import Filled, fill_form, given_text
from slipway.planning.form.source import form_source
from slipway.surroundings import Surroundings

# These take any name, such as a hidden partition's, even where an app gives them a list.
_TYPED_NAMES = ("bc_account", "bc_queue")


def after_change(
    app: App,
    values: Mapping[str, str],
    changed_name: str | None,
    surroundings: Surroundings,
    *,
    session_id: str | None = None,
    cluster: str | None = None,
) -> dict[str, str]:
    """The values to plan with, without those that the dynamic rules must now set.

    With no `changed_name` it tidies remembered values, which an older form may have made. The
    caller tells the user what became of their values: see `slipway.planning.form.replaced`.
    """
    source = form_source(app, surroundings, session_id or str(uuid.uuid4()))
    if source.root is None:
        return dict(values)
    try:
        filled = fill_form(app, source, values, surroundings, cluster)
        fields = filled.form.by_name
        posted = {
            name: given_text(fields[name], value)
            for name, value in values.items()
            if name in fields and not fields[name].fixed
        }
        kept, changed = posted, {changed_name or ""}
        while (settled := _settled(filled, kept, changed, changed_name)) != kept:
            kept = settled
            filled = fill_form(app, source, kept, surroundings, cluster)
            changed |= {name for name in posted if filled.form.context.get(name) != posted[name]}
    except Refused:
        return dict(values)
    return kept


def _settled(
    filled: Filled, values: Mapping[str, str], changed: set[str], touched: str | None
) -> dict[str, str]:
    settled = dict(values)
    for source, effect in active_effects(filled.definition, filled.form.context):
        is_triggered = source in changed or (effect.only_if and effect.only_if[0] in changed)
        if effect.target == touched or effect.target not in settled or not is_triggered:
            continue
        target = filled.form.by_name[effect.target]
        if effect.kind == "set":
            del settled[effect.target]
        elif effect.kind in ("min", "max"):
            settled[effect.target] = clamped(settled[effect.target], target.min, target.max)
    is_other_cluster = touched is None or filled.form.cluster_field in changed
    for found in filled.diagnostics:
        field = filled.form.by_name.get(found.field or "")
        if not (field and field.name != touched and field.name in settled and field.value):
            continue
        if touched is None and field.open_ended and field.name in _TYPED_NAMES:
            continue
        kept = [value for value in field.chosen if _stays(field, value, found, is_other_cluster)]
        if kept:
            settled[field.name] = "\n".join(kept) if field.multiple else settled[field.name]
        else:
            del settled[field.name]
    return settled


def _stays(field: Field, value: str, found: Diagnostic, is_other_cluster: bool) -> bool:
    """Whether an invalid value stays in its field, for the user to correct."""
    if field.widget not in CHOICE_WIDGETS:
        return found.severity != "error" or not (field.hidden or field.widget == "hidden_field")
    same = [option for option in field.options if option.value == value]
    if field.open_ended:
        # The inventory only narrows the list. Its warning says why the choice cannot run.
        return bool(same) or not is_other_cluster
    return any(not option.hidden for option in same)
