"""Opening a form: it gets its session id, and its first values from wherever they were asked."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from portal.launch import saved
from portal.launch.chosen_app import ChosenApp
from portal.launch.models import LAST_LAUNCH
from portal.sessions.models import Session
from slipway.diagnostics import Refused
from slipway.form.filling import fill_form
from slipway.form.model import Field
from slipway.form.source import form_source
from slipway.form.validation import validate
from slipway.plan import Plan


@dataclass(frozen=True)
class Opening:
    plan: Plan
    note: str = ""  # where the values are from
    from_link: tuple[str, ...] = ()  # the fields that a link filled in


def open_form(chosen: ChosenApp, query: Mapping[str, str]) -> Opening:
    """`query` may hold a link's values, or `relaunch`, `preset` or `defaults`."""
    linked = {
        key.removeprefix(saved.LINK_PREFIX): query[key]
        for key in query
        if key.startswith(saved.LINK_PREFIX)
    }
    if linked:
        return _from_link(chosen, linked)
    values, note = _stored_values(chosen, query)
    is_asked_for = "relaunch" in query or "preset" in query
    plan, used = _filled(chosen, values, saved.is_reusable if is_asked_for else saved.is_remembered)
    return Opening(plan, note if used or is_asked_for else "")


def _from_link(chosen: ChosenApp, linked: dict[str, str]) -> Opening:
    """With site access a template may hand a value to a command, and anyone can write a link."""
    is_wary = chosen.app.site_access
    plan, used = _filled(chosen, linked, _is_on_offer if is_wary else saved.is_shareable)
    note = "For this app a link sets only choices and numbers." if is_wary else ""
    return Opening(plan, note if used != linked else "", tuple(used))


def _is_on_offer(field: Field) -> bool:
    return saved.is_shareable(field) and not field.is_free_text and validate(field) is None


def _stored_values(chosen: ChosenApp, query: Mapping[str, str]) -> tuple[dict[str, str], str]:
    if "defaults" in query:
        return {}, ""
    if "relaunch" in query:
        if (values := _session_values(chosen, query["relaunch"])) is None:
            return {}, "That session is gone, so these are the defaults."
        return values, "Filled in from your earlier session."
    name = query.get("preset", LAST_LAUNCH)
    found = next((each for each in saved.saved_for(chosen) if each.name == name), None)
    if found is None:
        return {}, "That preset is gone, so these are the defaults."
    return found.values, f"Filled in from your {f'preset “{name}”' if name else 'last launch'}."


def _session_values(chosen: ChosenApp, session_id: str) -> dict[str, str] | None:
    own = Session.objects.of(chosen.user).filter(version__app=chosen.version.app)
    try:
        return own.filter(pk=session_id).values_list("values", flat=True).first()
    except ValidationError:
        return None


def _filled(
    chosen: ChosenApp, values: dict[str, str], allowed: Callable[[Field], bool]
) -> tuple[Plan, dict[str, str]]:
    """The Plan with those of the values that are still on offer, in fields that are `allowed`.

    Values decide which fields are hidden, so this repeats until there is none left to drop.
    No template sees a value before then.
    """
    session_id = str(uuid.uuid4())
    while values := values and chosen.after_change(values, None, session_id):
        fields = _fields(chosen, values, session_id)
        kept = {name: values[name] for name in values if name in fields and allowed(fields[name])}
        if kept == values:
            break
        values = kept
    return chosen.plan(values, session_id), values


def _fields(chosen: ChosenApp, values: dict[str, str], session_id: str) -> Mapping[str, Field]:
    app, around = chosen.app, chosen.surroundings
    source = form_source(app, around, session_id)
    try:
        return fill_form(app, source, values, around).form.by_name if source.root else {}
    except Refused:  # the Plan says why
        return {}
