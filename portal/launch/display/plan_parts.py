"""The Plan on a page, in parts. Only a part that the page does not have yet is rendered."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from django.template.loader import render_to_string
from django.utils.html import strip_tags
from django.utils.safestring import SafeString

from portal.launch import fingerprint
from portal.launch.chosen_app import ChosenApp
from portal.launch.display import problems
from portal.launch.display.argument_lines import argument_lines
from portal.proxy.app_page import without_scripts
from slipway.checks.session_pages import CONNECT, SessionPages, titled
from slipway.model.form import Form
from slipway.plan import MASK, Plan
from slipway.planning.form.replaced import in_words, replaced_values
from slipway.planning.form.uploads import uploads_of
from slipway.planning.page_scopes import is_markdown
from slipway.schedulers.matching.summary import sentence


class _Value(NamedTuple):
    name: str
    label: str
    shown: str
    type: str


@dataclass(frozen=True)
class PlanPart:
    name: str  # of its template in templates/plan/
    context: dict[str, Any]

    @cached_property
    def digest(self) -> str:
        return fingerprint.of_bytes(msgspec.json.encode(self.context))

    @property
    def html(self) -> SafeString:
        return render_to_string(f"plan/{self.name}.html", self.context)


def plan_parts(chosen: ChosenApp, plan: Plan) -> dict[str, PlanPart]:
    for_author = problems.are_for_author(chosen, plan)
    contexts: dict[str, dict[str, Any]] = {
        "summary": _summary(chosen, plan),
        "problems": {
            "fields": problems.blocking_fields(plan),
            "problems": problems.beside_plan(plan, chosen.app, for_author=for_author),
            "for_author": for_author,
        },
        "command": _command(plan),
        "yaml": {"file": plan.submit_file, "text": plan.submit_yaml},
        "script": {"text": plan.script},
        # Authors print to find a mistake, so they see it at once. Others can look it up.
        "printed": {"output": plan.output if for_author else ""},
        "values": {
            "given": _given(plan),
            "output": "" if for_author else plan.output,
        },
    }
    return {name: PlanPart(name, context) for name, context in contexts.items()}


def pages_part(pages: SessionPages) -> PlanPart:
    """Never with their scripts, which belong on another origin."""
    shown = [
        {
            "title": title,
            "file": page.file,
            "is_view": page.when == CONNECT,
            "is_markdown": is_markdown(page.file),
            "text": without_scripts(page.text) if page.text and page.when == CONNECT else page.text,
        }
        for title, page in titled(pages.pages)
    ]
    return PlanPart("pages", {"pages": shown})


def clusters_part(chosen: ChosenApp, plan: Plan, values: Mapping[str, str]) -> PlanPart:
    """The same values on each of the app's clusters."""
    columns = []
    form = plan.form or Form("")
    for cluster in form.clusters:
        other, asked = plan, {**values, form.cluster_field: cluster}
        if cluster != plan.cluster:
            moved = chosen.after_change(asked, form.cluster_field, plan.session_id)
            other = chosen.plan(moved, plan.session_id)
        replaced = replaced_values(asked, other.form, ()) if other.form else ()
        columns.append(
            _summary(chosen, other)
            | _command(other)
            | {
                "is_chosen": other is plan,
                "errors": problems.all_errors(other),
                "replaced": [
                    (x.field.label, in_words(x.field, x.field.value))
                    for x in replaced
                    if other is not plan and not x.field.hidden
                ],
            }
        )
    return PlanPart("clusters", {"columns": columns})


def _summary(chosen: ChosenApp, plan: Plan) -> dict[str, Any]:
    cluster = chosen.surroundings.site.clusters.get(plan.cluster or "")
    taken_at = plan.verdict.taken_at if plan.verdict else 0
    return {
        "sentence": plan.request and sentence(plan.request),
        "cluster": cluster and cluster.title,
        "scheduler": plan.scheduler,
        "verdict": plan.verdict,
        "taken_at": datetime.fromtimestamp(taken_at, UTC) if taken_at else None,
    }


def _command(plan: Plan) -> dict[str, Any]:
    stdin = plan.command.stdin if plan.command else None
    reads_script = bool(stdin) and stdin == plan.script
    lines = argument_lines(plan)
    return {
        "lines": lines,
        "command_text": " ".join(line.text for line in lines),
        "stdin": None if reads_script else stdin,
        "host": plan.command and plan.command.host,
        "reads_script": reads_script,
        "container": plan.container,
        "uploads": list(uploads_of(plan.form, plan.folder).items()),
    }


def _given(plan: Plan) -> list[_Value]:
    """What the submit template received."""
    fields = plan.form.fields if plan.form else ()
    secret = {each.name for each in fields if each.widget == "password_field" and each.value}
    labels = {each.name: strip_tags(each.label) for each in fields}
    return [
        _Value(x.name, labels.get(x.name, ""), MASK if x.name in secret else x.shown, x.type)
        for x in plan.given
    ]
