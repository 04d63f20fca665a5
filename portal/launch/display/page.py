"""The live form and its Plan: all of them for a new page, and then only what has changed.

Another page shows them by including form/head.html, form/form.html and plan/plan.html
with `live_context`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any

import msgspec
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from apps_catalog.text.markup import left_out
from portal.launch import plans
from portal.launch.chosen_app import ChosenApp
from portal.launch.display.fields import ShownField, in_rows, shown_fields
from portal.launch.display.plan_parts import PlanPart, clusters_part, pages_part, plan_parts
from portal.launch.display.problems import are_for_author, beside_fields
from portal.launch.fingerprint import fingerprint
from portal.launch.notices import notices_for
from portal.launch.posted import Posted, page_values
from portal.launch.uploads import limits_for_page
from slipway.checks.session_pages import try_pages
from slipway.model.diagnostics import Diagnostic
from slipway.model.form import Form
from slipway.model.limits import Limits
from slipway.plan import Plan
from slipway.planning.suggestions import can_be_sooner

_ROUTES = ("preview", "submit", "paths", "suggestions")


class PageState(msgspec.Struct):
    """The digests of what an open page already shows."""

    layout: str = ""
    fields: dict[str, str] = {}
    parts: dict[str, str] = {}
    compares: bool = False  # it shows the clusters side by side


def live_context(
    chosen: ChosenApp, plan: Plan, from_link: Sequence[str] = (), own: Sequence[str] = ()
) -> dict[str, Any]:
    """For a page that opens with this Plan, which is kept for its launch.

    `own` names the fields that were filled in from a link, a preset or an earlier launch.
    """
    form, values = plan.form or Form(""), page_values(plan.form)
    fields = _fields(chosen, plan, from_link)
    parts, _ = _parts(chosen, plan)
    limits = chosen.surroundings.site.limits
    state = {
        "urls": {route: chosen.url(route) for route in _ROUTES},
        "canBeSooner": _offers_suggestions(chosen, plan),
        "values": values,
        "own": own,
        "appDigest": chosen.app.digest,
        "receipt": plans.keep(chosen, values, plan),
        "known": PageState(
            _layout(chosen, form),
            {each.field.name: each.digest for each in fields},
            {name: part.digest for name, part in parts.items()},
        ),
        "uploads": limits_for_page(limits),
    }
    scripts = form.scripts if chosen.runs_scripts else ()
    return {
        "chosen": chosen,
        "plan": plan,
        "form": form,
        "rows": in_rows(form, fields),
        "parts": parts,
        "state": msgspec.json.encode(state).decode(),
        "submit_url": chosen.url("submit"),
        "script_urls": [chosen.url("script", {"file": path}) for path in scripts],
        "scripts_withheld": bool(form.scripts) and not scripts,
    }


def update(chosen: ChosenApp, plan: Plan, posted: Posted, known: PageState) -> SafeString:
    """The HTML that updates an open page to this Plan. The Plan is kept for its launch."""
    changes = _form_changes(chosen, plan, posted.values, known)
    values = page_values(plan.form) if "form" in changes else {**posted.values, **changes["values"]}
    notices = notices_for(chosen, posted, plan.form)
    parts, diagnostics = _parts(chosen, plan)
    if known.compares:
        parts["clusters"] = clusters_part(chosen, plan, values)
    news = [part for name, part in parts.items() if part.digest != known.parts.get(name)]
    changes |= {
        "receipt": plans.keep(chosen, values, plan),
        "parts": {part.name: part.digest for part in news},
        "canBeSooner": _offers_suggestions(chosen, plan),
        "notices": notices.texts,
        "mustBeSeen": notices.must_be_seen,
        "appDigest": chosen.app.digest,
    }
    if chosen.version.is_draft:
        traced = {"diagnostics": diagnostics, "linesNotRun": plan.lines_not_run}
        changes |= msgspec.to_builtins(traced) | {"revision": chosen.version.revision}
    swaps = [f'<div id="plan-{part.name}" hx-swap-oob="morph">{part.html}</div>' for part in news]
    carried = escape(json.dumps(changes), quote=False)
    swaps.append(f'<div id="form-changes" hx-swap-oob="innerHTML">{carried}</div>')
    return SafeString("".join(swaps))


def _parts(chosen: ChosenApp, plan: Plan) -> tuple[dict[str, PlanPart], tuple[Diagnostic, ...]]:
    """A draft also shows its view and cards, with their mistakes."""
    if not chosen.version.is_draft:
        return plan_parts(chosen, plan), plan.diagnostics
    pages = try_pages(chosen.app, plan, chosen.surroundings)
    plan = pages.beside(plan)
    return plan_parts(chosen, plan) | {"pages": pages_part(pages)}, plan.diagnostics


def _offers_suggestions(chosen: ChosenApp, plan: Plan) -> bool:
    """No other values would start a follow-on before its earlier job has ended."""
    return can_be_sooner(plan.verdict) and not chosen.follows


def _form_changes(
    chosen: ChosenApp, plan: Plan, posted: Mapping[str, str], known: PageState
) -> dict[str, Any]:
    if not (form := plan.form):  # the page keeps the last form that could be made
        return {"values": {}, "digests": {}, "fields": {}, "problems": {}}
    fields = _fields(chosen, plan)
    if (layout := _layout(chosen, form)) != known.layout:
        return {
            "form": render_to_string(
                "form/fields.html", {"form": form, "rows": in_rows(form, fields)}
            ),
            "layout": layout,
            "digests": {each.field.name: each.digest for each in fields},
        }
    news = {x.field.name: x for x in fields if x.digest != known.fields.get(x.field.name)}
    now = form.context
    return {
        "values": {
            name: now[name] for name in posted if now.get(name, posted[name]) != posted[name]
        },
        "digests": {name: each.digest for name, each in news.items()},
        "fields": {name: _render("field", each) for name, each in news.items()},
        "problems": {x.field.name: _render("problems", x) for x in fields if x.problems},
    }


def _fields(chosen: ChosenApp, plan: Plan, from_link: Sequence[str] = ()) -> list[ShownField]:
    if not plan.form:
        return []
    problems = beside_fields(plan, for_author=are_for_author(chosen, plan))
    form = _with_bounded_markdown(plan.form, chosen.surroundings.site.limits)
    return shown_fields(form, problems, runs_scripts=chosen.runs_scripts, from_link=from_link)


def _with_bounded_markdown(form: Form, limits: Limits) -> Form:
    """Limits the form's Markdown in total, since many short texts add up."""
    fields, total = list(form.fields), 0
    for index, each in enumerate(form.fields):
        size = len(each.help) + len(each.header)
        total += size
        if size and total > limits.markdown_bytes:
            fields[index] = replace(each, help=left_out(limits), header="")
    return form if total <= limits.markdown_bytes else replace(form, fields=tuple(fields))


def _layout(chosen: ChosenApp, form: Form) -> str:
    widgets = [(each.name, each.widget) for each in form.fields if not each.fixed]
    return fingerprint(chosen.app.digest, widgets, form.rows)


def _render(template: str, field: ShownField) -> str:
    return render_to_string(f"form/{template}.html", {"shown": field})
