import json
from collections.abc import Iterator

from slipway.checks.reviewed import EQUALITIES, Reviewed, is_number, outcome, possible_values
from slipway.diagnostics import Diagnostic
from slipway.form.model import Field
from slipway.render.outline import Use
from slipway.rule import Rule

_SUBMIT = (
    'script:\n  native:\n    - "--nodes=1"\n<%- if {} -%>\n    - "--gres=gpu:1"\n<%- end -%>\n'
)
RULE = Rule(
    "text-compared-with-number",
    "In ERB every value is text, also that of a check box or a number field. Text never equals a "
    'number or `true`, `"4" * 2` is `"44"`, and other arithmetic raises an error.',
    bad={
        "form.yml": "attributes:\n  gpu: {widget: check_box}\nform: [gpu]\n",
        "submit.yml.erb": _SUBMIT.format("gpu == 1"),
    },
    good={"submit.yml.erb": _SUBMIT.format("gpu.to_i == 1")},
)


def find(template: Reviewed) -> Iterator[Diagnostic]:
    for use, field in template.uses("operation"):
        if isinstance(use.literal, str) or (result := _result(use)) is None:
            continue
        if use.operator in EQUALITIES and any(
            isinstance(x, str) for x in template.alternatives(use)
        ):
            continue
        old, new = _cure(use, field)
        message = f"{use.name} is {_described(field)}, so {result}."
        cure = template.replacement(use, old, new)
        written = f"when {new}" if use.operator == "when" else new
        yield RULE.at(template.origin(use), "warning", message, f"Write: {written}", cure)


def _result(use: Use) -> str | None:
    if use.operator in EQUALITIES:
        return outcome(use)
    if not is_number(use.literal):
        return None
    if use.operator == "*" and not use.literal_first:
        return "this repeats the text and does not multiply"
    return f"`{use.operator}` with a number raises an error"


def _described(field: Field) -> str:
    if field.widget == "check_box" and (values := possible_values(field)):
        return "the text " + " or ".join(map(json.dumps, values))
    return "text"


def _cure(use: Use, field: Field) -> tuple[str, str]:
    code = use.code or use.written
    if is_number(use.literal) and use.operator != "when":
        conversion = "to_f" if isinstance(use.literal, float) else "to_i"
        before, _, after = code.partition(use.written)
        return code, f"{before}{use.written}.{conversion}{after}"
    text = use.literal_code
    if isinstance(use.literal, bool) and field.widget == "check_box":
        text = field.checked_value if use.literal else field.unchecked_value
    before, _, after = (use.code or use.literal_code).rpartition(use.literal_code or " ")
    return use.code, f'{before}"{text}"{after}'
