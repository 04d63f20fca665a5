"""Who reads which diagnostic, and where: researchers their own mistakes, authors all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slipway.app import App
from slipway.diagnostics import Diagnostic, Refused
from slipway.form.model import Field
from slipway.plan import Plan

_ORDER = {"error": 0, "warning": 1, "note": 2}
_LONGEST_SOURCE = 300
_SAID_BY_THE_VERDICT = "cannot-run"


@dataclass(frozen=True)
class Problem:
    found: Diagnostic
    source: str | None = None  # the template's line, for authors


def beside_fields(plan: Plan) -> Mapping[str, Sequence[Diagnostic]]:
    by_field: dict[str, list[Diagnostic]] = {}
    for found in plan.diagnostics:
        if field := _visible_field(plan, found):
            by_field.setdefault(field.name, []).append(found)
    return by_field


def blocking_fields(plan: Plan) -> list[tuple[str, str]]:
    """The name and label of each field that must be mended before a launch."""
    errors = (found for found in plan.diagnostics if found.severity == "error")
    fields = filter(None, (_visible_field(plan, found) for found in errors))
    return list({field.name: field.label for field in fields}.items())


def beside_plan(plan: Plan, app: App, *, for_author: bool) -> list[Problem]:
    return [
        Problem(found, _source(app, found) if for_author else None)
        for found in sorted(plan.diagnostics, key=lambda found: _ORDER[found.severity])
        if not _visible_field(plan, found)
        and (found.severity == "error" or (for_author and found.rule != _SAID_BY_THE_VERDICT))
    ]


def _visible_field(plan: Plan, found: Diagnostic) -> Field | None:
    field = plan.form.by_name.get(found.field or "") if plan.form else None
    is_visible = field and not (field.fixed or field.hidden or field.widget == "hidden_field")
    return field if is_visible else None


def _source(app: App, found: Diagnostic) -> str | None:
    if not (found.file and found.line and found.file in app.files):
        return None
    try:
        lines = app.text(found.file).split("\n")
    except Refused:  # not UTF-8, which is what the diagnostic says
        return None
    return lines[found.line - 1][:_LONGEST_SOURCE] if found.line <= len(lines) else None
