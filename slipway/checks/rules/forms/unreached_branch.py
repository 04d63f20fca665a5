import re
from collections.abc import Collection, Iterator, Mapping

from slipway.app import App
from slipway.diagnostics import Diagnostic, Origin
from slipway.form.definition import Definition
from slipway.form.model import CHOICE_WIDGETS, NUMBER_WIDGETS, Field
from slipway.rule import Rule

_SUBMIT = """\
script:
<%%- if bc_num_hours.to_i > %d -%%>
  qos: long
<%%- end -%%>
  job_name: example
"""
RULE = Rule(
    "unreached-branch",
    "No value that the form allows makes this condition true, so the lines under it never run. "
    "Only conditions on choices, check boxes and numbers are judged.",
    bad={
        "form.yml": "attributes:\n  bc_num_hours: {max: 24}\nform: [bc_num_hours]\n",
        "submit.yml.erb": _SUBMIT % 48,
    },
    good={"submit.yml.erb": _SUBMIT % 12},
)

_BRANCH = re.compile(r"^\s*(?:<%-?|\{%-?)?\s*(if|elsif|elif|unless)\b(.*?)(?:-?%[>}])?\s*$")
_TEXT = re.compile(r""""[^"#]*"|'[^']*'""")
_WORD = re.compile(r"[A-Za-z_]\w*\??")
_PLAIN_WORDS = {
    *("and", "or", "not", "in", "then", "true", "false", "context"),
    *("to_i", "to_f", "to_s", "eql?", "include?", "start_with?", "end_with?", "zero?", "positive?"),
}


def find(
    app: App,
    definition: Definition,
    never_run: Mapping[str, Collection[int]],
    most_fields: int | None,
) -> Iterator[Diagnostic]:
    """`most_fields` is how many fields were tried in every combination, if not all of them."""
    fields = definition.form.by_name
    for file, dead in never_run.items():
        lines = app.text(file).split("\n")
        for first in sorted(line for line in dead if line > 1 and line - 1 not in dead):
            if not (branch := _BRANCH.match(lines[first - 2])):
                continue
            code = _TEXT.sub("", branch[2])
            names = sorted(set(_WORD.findall(code)) - _PLAIN_WORDS)
            last = next(line for line in range(first, len(lines) + 2) if line + 1 not in dead)
            is_guard = any("raise" in line for line in lines[first - 1 : last])
            if is_guard or not names or re.search(r"[-+*/%]", code):
                continue
            if len(names) > (most_fields or len(names)) or (most_fields and branch[1] != "if"):
                continue
            if all(name in fields and _is_fully_tried(fields[name], code) for name in names):
                span = (
                    f"line {first} never runs"
                    if first == last
                    else f"lines {first}-{last} never run"
                )
                yield RULE.at(
                    Origin(file, first - 1),
                    "warning",
                    f"No value of {' and '.join(names)} leads here, so {span}.",
                    " ".join(_possible(fields[name]) for name in names),
                )


def _is_fully_tried(field: Field, code: str) -> bool:
    if field.fixed or field.open_ended or field.multiple or field.name == "cluster":
        return False
    if field.widget in NUMBER_WIDGETS:
        return field.min is not None and field.max is not None and code.count(field.name) == 1
    is_from_site = "options_from" in field.attributes
    return field.widget in (*CHOICE_WIDGETS, "check_box") and not is_from_site


def _possible(field: Field) -> str:
    if field.widget in NUMBER_WIDGETS:
        return f"{field.name} goes from {field.min} to {field.max}."
    values = [option.value for option in field.options] or [
        field.checked_value,
        field.unchecked_value,
    ]
    return f"{field.name} can be: {', '.join(values[:8])}{', …' * (len(values) > 8)}."
