"""Who reads which diagnostic, and where: researchers their own mistakes, authors all."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from django.utils.html import strip_tags

from portal.launch.chosen_app import OBSTACLE_RULES, ChosenApp
from slipway.model.app import App
from slipway.model.diagnostics import SEVERITIES, Diagnostic, errors_in
from slipway.model.form import Field
from slipway.plan import Plan
from slipway.render.yaml.erb_text import FOR_THE_AUTHOR

_LONGEST_SOURCE = 300
_SAID_BY_THE_VERDICT = ("cannot-run", "must-wait", *OBSTACLE_RULES)


@dataclass(frozen=True)
class Problem:
    found: Diagnostic
    source: str = ""  # the template's line, for authors


def are_for_author(chosen: ChosenApp, plan: Plan) -> bool:
    """A Plan with no diagnostic and no output reads the same to all, so no role is looked up."""
    return bool(plan.diagnostics or plan.output) and chosen.is_for_author


def beside_fields(plan: Plan, *, for_author: bool) -> Mapping[str, Sequence[Diagnostic]]:
    """A value that is refused fails again wherever it is used, so only its first error shows."""
    by_field: dict[str, list[Diagnostic]] = {}
    for found in plan.diagnostics:
        if field := _visible_field(plan, found):
            shown = by_field.setdefault(field.name, [])
            if not errors_in(shown):
                labelled = _by_label(found, plan)
                shown.append(replace(labelled, fix=found.fix) if for_author else labelled)
    return by_field


def blocking_fields(plan: Plan) -> list[tuple[str, str]]:
    """The name and label of each field that must be mended before a launch."""
    fields = filter(None, (_visible_field(plan, found) for found in errors_in(plan.diagnostics)))
    return list({field.name: field.label for field in fields}.items())


def beside_plan(plan: Plan, app: App, *, for_author: bool) -> list[Problem]:
    rest = [
        found
        for found in sorted(plan.diagnostics, key=lambda found: SEVERITIES.index(found.severity))
        if not _visible_field(plan, found) and found.rule not in _SAID_BY_THE_VERDICT
    ]
    if for_author:
        return [Problem(found, app.line_of(found)[:_LONGEST_SOURCE]) for found in rest]
    if blocking_fields(plan):
        return []  # other errors usually follow from a bad field, so they wait for it
    return [Problem(_by_label(found, plan)) for found in errors_in(rest)]


def all_errors(plan: Plan) -> list[Diagnostic]:
    """For a Plan that is shown without its form: one for each field, or else the others."""
    errors = errors_in(plan.diagnostics)
    of_fields = {found.field: found for found in reversed(errors) if found.field}
    return [_by_label(found, plan) for found in list(reversed(of_fields.values())) or errors]


def _by_label(found: Diagnostic, plan: Plan) -> Diagnostic:
    """A message names a field as the command line and the API do. Researchers know its label."""
    field = plan.form.by_name.get(found.field or "") if plan.form else None
    if not field:
        return found
    label = strip_tags(field.label)
    message = found.message.replace(f"{field.label} ({field.name})", label, 1)
    message = re.sub(rf"^The value of {re.escape(field.name)}\b", lambda _: label, message)
    fix = found.fix and found.fix.partition(FOR_THE_AUTHOR)[0].strip()
    return replace(found, message=message, fix=fix)


def _visible_field(plan: Plan, found: Diagnostic) -> Field | None:
    field = plan.form.by_name.get(found.field or "") if plan.form else None
    is_visible = field and not (field.fixed or field.hidden or field.widget == "hidden_field")
    return field if is_visible else None
