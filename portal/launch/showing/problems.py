"""Who reads which diagnostic, and where: researchers their own mistakes, authors all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slipway.app import App
from slipway.diagnostics import SEVERITIES, Diagnostic, errors_in
from slipway.form.model import Field
from slipway.plan import Plan

_LONGEST_SOURCE = 300
_SAID_BY_THE_VERDICT = "cannot-run"


@dataclass(frozen=True)
class Problem:
    found: Diagnostic
    source: str = ""  # the template's line, for authors


def beside_fields(plan: Plan) -> Mapping[str, Sequence[Diagnostic]]:
    by_field: dict[str, list[Diagnostic]] = {}
    for found in plan.diagnostics:
        if field := _visible_field(plan, found):
            by_field.setdefault(field.name, []).append(found)
    return by_field


def blocking_fields(plan: Plan) -> list[tuple[str, str]]:
    """The name and label of each field that must be mended before a launch."""
    fields = filter(None, (_visible_field(plan, found) for found in errors_in(plan.diagnostics)))
    return list({field.name: field.label for field in fields}.items())


def beside_plan(plan: Plan, app: App, *, for_author: bool) -> list[Problem]:
    return [
        Problem(found, app.line_of(found)[:_LONGEST_SOURCE] if for_author else "")
        for found in sorted(plan.diagnostics, key=lambda found: SEVERITIES.index(found.severity))
        if not _visible_field(plan, found)
        and (found.severity == "error" or (for_author and found.rule != _SAID_BY_THE_VERDICT))
    ]


def _visible_field(plan: Plan, found: Diagnostic) -> Field | None:
    field = plan.form.by_name.get(found.field or "") if plan.form else None
    is_visible = field and not (field.fixed or field.hidden or field.widget == "hidden_field")
    return field if is_visible else None
