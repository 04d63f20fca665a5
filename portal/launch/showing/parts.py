"""The Plan on a page, in parts. Only a part that the page does not have yet is rendered."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from html import escape
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from portal.launch.chosen_app import ChosenApp
from portal.launch.fingerprint import fingerprint
from portal.launch.showing import problems
from portal.launch.showing.arguments import ArgumentLine, argument_lines, list_items
from portal.launch.showing.code import code_lines
from portal.launch.showing.frames import framed
from portal.launch.showing.given import given, given_rows
from portal.launch.showing.remembering import remembered
from slipway.model.form import Form
from slipway.plan import Plan
from slipway.planning.form.replaced import in_words, replaced_values
from slipway.schedulers.matching.summary import sentence

_NOTHING = SafeString()
# The job script is long, and seldom changes.
_script_digest = remembered(fingerprint, calls=128, characters=40_000)


class Part:
    """`name` is that of its template in templates/plan/."""

    def __init__(self, name: str, draw: Callable[[], SafeString], digest: str) -> None:
        self.name = name
        self.digest = digest
        self._draw = draw

    @classmethod
    def of(cls, name: str, draw: Callable[..., SafeString], *facts: object) -> "Part":
        return cls(name, partial(draw, *facts), fingerprint(*facts))

    @property
    def html(self) -> SafeString:
        return self._draw()


def plan_parts(chosen: ChosenApp, plan: Plan) -> dict[str, Part]:
    stdin = plan.command.stdin if plan.command else None
    reads_script = bool(stdin) and stdin == plan.script
    summary = _draw_summary(_summary(chosen, plan))  # sooner drawn than described
    for_author = chosen.is_for_author
    parts = (
        Part("summary", lambda: summary, fingerprint(summary)),
        Part.of("problems", partial(_draw_whole, "problems"), _problems(chosen, plan)),
        Part.of(
            "command", _draw_command, argument_lines(plan), not reads_script and stdin, reads_script
        ),
        Part.of("yaml", _draw_yaml, plan.submit_file, plan.submit_yaml),
        Part("script", partial(_draw_script, plan.script), _script_digest(plan.script)),
        # Authors print to find a mistake, so they see it at once. Others can look it up.
        Part.of("printed", _draw_printed, plan.output if for_author else ""),
        Part.of(
            "values",
            _draw_values,
            given(plan, for_author=for_author),
            "" if for_author else plan.output,
        ),
    )
    return {part.name: part for part in parts}


def clusters_part(chosen: ChosenApp, plan: Plan, values: Mapping[str, str]) -> Part:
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
            | {
                "is_chosen": other is plan,
                "lines": argument_lines(other),
                "errors": problems.all_errors(other),
                "replaced": [
                    (x.field.label, in_words(x.field, x.field.value))
                    for x in replaced
                    if other is not plan and not x.field.hidden
                ],
                "stdin": other.command.stdin
                if other.command and other.command.stdin != other.script
                else None,
            }
        )
    return Part.of("clusters", partial(_draw_whole, "clusters"), {"columns": columns})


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


def _problems(chosen: ChosenApp, plan: Plan) -> dict[str, Any]:
    return {
        "fields": problems.blocking_fields(plan),
        "problems": problems.beside_plan(plan, chosen.app, for_author=chosen.is_for_author),
        "for_author": chosen.is_for_author,
    }


def _draw_whole(name: str, context: Mapping[str, Any]) -> SafeString:
    return render_to_string(f"plan/{name}.html", context)


def _draw_summary(summary: dict[str, Any]) -> SafeString:
    words = summary.pop("sentence") or ""
    shown = SafeString(escape(words[:1].upper() + words[1:]))
    return framed("plan/summary.html", summary, sentence=shown)


def _draw_command(lines: list[ArgumentLine], stdin: str | None, reads_script: bool) -> SafeString:
    return framed(
        "plan/command.html",
        {"reads_script": reads_script},
        lines=list_items(lines),
        whole=SafeString(escape(" ".join([line.text for line in lines]))),
        stdin=code_lines(stdin, "ini") if stdin else _NOTHING,
    )


def _draw_yaml(file: str | None, text: str | None) -> SafeString:
    shown = _NOTHING if text is None else code_lines(text, "yaml")
    return framed("plan/yaml.html", {"file": file}, text=shown)


def _draw_script(text: str | None) -> SafeString:
    return framed("plan/script.html", {}, text=code_lines(text, "bash") if text else _NOTHING)


def _draw_printed(output: str) -> SafeString:
    return framed(
        "plan/printed.html", {}, output=code_lines(output, "text") if output else _NOTHING
    )


def _draw_values(rows: list[tuple[str, str, str, str]], output: str) -> SafeString:
    printed = code_lines(output, "text") if output else _NOTHING
    return framed("plan/values.html", {}, given=given_rows(rows), output=printed)
