"""The Plan on a page, in parts. Only a part that the page does not have yet is rendered."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from apps_catalog.roles import is_author
from portal.launch.chosen_app import ChosenApp
from portal.launch.fingerprint import fingerprint
from portal.launch.showing import problems
from portal.launch.showing.arguments import argument_lines
from portal.launch.showing.given import given
from slipway.diagnostics import errors_in
from slipway.plan import Plan
from slipway.schedulers.summary import sentence


@dataclass(frozen=True)
class Part:
    name: str  # of its template in templates/plan/
    context: Mapping[str, Any]

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.context)

    @property
    def html(self) -> SafeString:
        return render_to_string(f"plan/{self.name}.html", self.context)


def plan_parts(chosen: ChosenApp, plan: Plan) -> dict[str, Part]:
    command = plan.command
    stdin = command.stdin if command else None
    for_author = bool(plan.diagnostics) and is_author(chosen.user)  # the role costs a query
    contexts: dict[str, Mapping[str, Any]] = {
        "summary": _summary(chosen, plan),
        "problems": {
            "fields": problems.blocking_fields(plan),
            "problems": problems.beside_plan(plan, chosen.app, for_author=for_author),
        },
        "command": {
            "lines": argument_lines(plan),
            "whole": str(command or ""),
            "reads_script": bool(stdin) and stdin == plan.script,
            "stdin": None if stdin == plan.script else stdin,
        },
        "yaml": {"file": plan.submit_file, "text": plan.submit_yaml},
        "script": {"text": plan.script},
        "values": {"given": given(plan), "output": plan.output},
    }
    return {name: Part(name, context) for name, context in contexts.items()}


def clusters_part(chosen: ChosenApp, plan: Plan, values: Mapping[str, str]) -> Part:
    """The same values on each of the app's clusters."""
    columns = []
    for cluster in plan.form.clusters if plan.form else ():
        other = plan
        if cluster != plan.cluster:
            moved = chosen.after_change({**values, "cluster": cluster}, "cluster", plan.session_id)
            other = chosen.plan(moved, plan.session_id)
        columns.append(
            _summary(chosen, other)
            | {
                "is_chosen": other is plan,
                "lines": argument_lines(other),
                "errors": errors_in(other.diagnostics),
                "stdin": other.command.stdin
                if other.command and other.command.stdin != other.script
                else None,
            }
        )
    return Part("clusters", {"columns": columns})


def _summary(chosen: ChosenApp, plan: Plan) -> dict[str, Any]:
    cluster = chosen.surroundings.site.clusters.get(plan.cluster or "")
    return {
        "sentence": plan.request and sentence(plan.request),
        "cluster": cluster and cluster.title,
        "scheduler": plan.scheduler,
        "verdict": plan.verdict,
        "taken_at": plan.verdict and datetime.fromtimestamp(plan.verdict.taken_at, UTC),
    }
