import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from slipway.model.app import App
from slipway.model.diagnostics import Diagnostic, Origin
from slipway.model.form import CHOICE_WIDGETS, CLUSTER_LIST, NUMBER_WIDGETS, Field
from slipway.model.rule import Rule
from slipway.planning.form.definition import Definition
from slipway.planning.form.fields import as_number
from slipway.planning.review.reviewed import options_can_vary
from slipway.render.outline import Branch

_SUBMIT = """\
script:
<%%- if bc_num_hours.to_i > %d -%%>
  qos: long
<%%- end -%%>
  job_name: example
"""
RULE = Rule(
    "unreached-branch",
    "No value that the form allows leads to this `if`, `when` or `else`, so the lines under it "
    "never run. Only conditions on choices, check boxes and numbers are judged. An `else` that "
    "ends a chain of cases is a usual precaution, and draws only a note.",
    bad={
        "form.yml": "attributes:\n  bc_num_hours: {max: 24}\nform: [bc_num_hours]\n",
        "submit.yml.erb": _SUBMIT % 48,
    },
    good={"submit.yml.erb": _SUBMIT % 12},
)
_GUARD = re.compile(r"\b(raise|fail|abort)\b")
_MOST_SHOWN = 8


@dataclass
class Tried:
    """What the sets of values have covered so far."""

    never_run: dict[str, set[int]] = field(default_factory=dict)  # lines, by file
    values: dict[str, set[str]] = field(default_factory=dict)  # by field
    most_fields: float = math.inf  # how many fields were tried in every combination

    def add(self, values: Mapping[str, str], lines_not_run: Mapping[str, Collection[int]]) -> None:
        for name, value in values.items():
            self.values.setdefault(name, set()).add(value)
        for file, lines in lines_not_run.items():
            self.never_run[file] = self.never_run.get(file, set(lines)).intersection(lines)


def find(
    app: App, definition: Definition, branches: Mapping[str, Collection[Branch]], tried: Tried
) -> Iterator[Diagnostic]:
    fields = definition.form.by_name
    for file, dead in tried.never_run.items():
        for branch in branches.get(file, ()):
            if branch.first not in dead or branch.statement in dead:
                continue
            body = app.text(file).split("\n")[branch.first - 1 : branch.last]
            if _GUARD.search("\n".join(body)) or len(branch.fields) > tried.most_fields:
                continue
            if all(
                name in fields and _is_fully_tried(fields[name], branch, app, definition, tried)
                for name in branch.fields
            ):
                yield _finding(file, branch, [fields[name] for name in branch.fields])


def _finding(file: str, branch: Branch, fields: list[Field]) -> Diagnostic:
    span = f"lines {branch.first}-{branch.last} never run"
    if branch.first == branch.last:
        span = f"line {branch.first} never runs"
    place = "here" if branch.kind == "if" else "to the `else` of this condition"
    return RULE.at(
        Origin(file, branch.line),
        "note" if branch.kind == "fallback" else "warning",
        f"No value of {' and '.join(branch.fields)} leads {place}, so {span}.",
        " ".join(map(_possible, fields)),
    )


def _is_fully_tried(
    field: Field, branch: Branch, app: App, definition: Definition, tried: Tried
) -> bool:
    form = definition.form
    if (
        field.fixed
        or field.readonly
        or field.open_ended
        or field.multiple
        or field.name in ("cluster", CLUSTER_LIST)
    ):
        return False
    if any(field.name.encode() in app.files[path].content for path in form.scripts):
        return False  # the app's own script may give it other values
    if "options_from" in field.attributes or options_can_vary(app, form, field):
        return False
    if field.widget not in NUMBER_WIDGETS:
        return field.widget in (*CHOICE_WIDGETS, "check_box")
    effects = [each for _, each in definition.directives.all_effects() if each.target == field.name]
    if field.min is None or field.max is None or branch.matches_text:
        return False
    if effects and tried.most_fields < math.inf:
        return False  # the fields that set its limits would have to be in the pair too
    limits = [field.min, field.max, *filter(None, (as_number(each.argument) for each in effects))]
    near = {number + offset for number in branch.numbers for offset in (-1, 0, 1)}
    return all(str(n) in tried.values[field.name] for n in near if min(limits) <= n <= max(limits))


def _possible(field: Field) -> str:
    if field.widget in NUMBER_WIDGETS:
        return f"{field.name} goes from {field.min} to {field.max}."
    values = [each.value for each in field.options] or [field.unchecked_value, field.checked_value]
    shown = ", ".join(f'"{value}"' for value in values[:_MOST_SHOWN])
    return f"{field.name} can be: {shown}{', …' * (len(values) > _MOST_SHOWN)}."
