import json
from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.form import NUMBER_WIDGETS, Field
from slipway.model.rule import Rule
from slipway.planning.form.fields import as_number
from slipway.planning.review.reviewed import (
    EQUALITIES,
    Reviewed,
    is_number,
    outcome,
    possible_values,
)
from slipway.render.outline import NameUse

_SUBMIT = (
    'script:\n  native:\n    - "--nodes=1"\n<%- if {} -%>\n    - "--gres=gpu:1"\n<%- end -%>\n'
)
RULE = Rule(
    "text-compared-with-number",
    "In ERB every value is text, also that of a check box or a number field. Text never equals a "
    'number, a symbol or `true`, `"4" * 2` is `"44"`, `"10" > "8"` is false, and other arithmetic '
    "raises an error.",
    bad={
        "form.yml": "attributes:\n  gpu: {widget: check_box}\nform: [gpu]\n",
        "submit.yml.erb": _SUBMIT.format("gpu == 1"),
    },
    good={"submit.yml.erb": _SUBMIT.format("gpu.to_i == 1")},
)
_ORDERINGS = ("<", ">", "<=", ">=")
_REPEATS = "this repeats the text and does not multiply"

_Mistake = tuple[str, str, str] | None  # what comes of it, the code as it is, and as it should be


def find(template: Reviewed) -> Iterator[Diagnostic]:
    for use, field in template.uses("operation"):
        if mistake := _with_literal(template, use, field):
            yield _finding(template, use, f"{use.name} is {_described(field)}", mistake)
    for use, field in template.uses("calculation"):
        if mistake := _with_expression(template, use, field):
            yield _finding(template, use, f"{use.name} is {_described(field)}", mistake)
    for use, _ in template.uses("converted"):
        if isinstance(use.literal, str) and as_number(use.literal) is not None:
            result = outcome(use) if use.operator in EQUALITIES else "this raises an error"
            mistake = result, use.code, _with_other_literal(use, use.literal)
            cause = f"{use.name} is made a number here and {use.literal_code} is text"
            yield _finding(template, use, cause, mistake)


def _finding(
    template: Reviewed, use: NameUse, cause: str, mistake: tuple[str, str, str]
) -> Diagnostic:
    result, old, new = mistake
    written = f"when {new}" if use.operator == "when" and old else new
    cure = template.replacement(use, old, new)
    return RULE.at(
        template.origin(use), "warning", f"{cause}, so {result}.", f"Write: {written}", cure
    )


def _with_literal(template: Reviewed, use: NameUse, field: Field) -> _Mistake:
    if isinstance(use.literal, str):
        if use.is_symbol:
            return outcome(use), use.code, _with_other_literal(use, json.dumps(use.literal))
        is_ordered = use.operator in _ORDERINGS and as_number(use.literal) is not None
        if not is_ordered or field.widget not in NUMBER_WIDGETS or use.literal == "0":
            return None
        new = _converted(use, _with_other_literal(use, use.literal))
        return 'this compares letter by letter, and "10" is less than "8"', use.code, new
    if use.operator not in EQUALITIES:
        is_repeat = use.operator == "*" and not use.literal_first
        result = _REPEATS if is_repeat else f"`{use.operator}` with a number raises an error"
        return (result, use.code, _converted(use, use.code)) if is_number(use.literal) else None
    if any(isinstance(other, str) for other in template.alternatives(use)):
        return None
    if not is_number(use.literal):
        text = field.checked_value if use.literal else field.unchecked_value
        text = text if field.widget == "check_box" else use.literal_code
        return outcome(use), use.code, _with_other_literal(use, json.dumps(text))
    if use.operator == "when":
        if ".." in use.literal_code:
            return outcome(use), "", f"case {use.written}.to_i"
        return outcome(use), use.code, json.dumps(use.literal_code)
    return outcome(use), use.code, _converted(use, use.code)


def _with_expression(template: Reviewed, use: NameUse, field: Field) -> _Mistake:
    """`use.literal` names the field on the other side, if that is one."""
    other = template.form.by_name.get(str(use.literal))
    new = _converted(use, use.code)
    if other and field.widget in NUMBER_WIDGETS and other.widget in NUMBER_WIDGETS:
        results = {"+": "this joins the two texts and does not add"}
        results |= dict.fromkeys(_ORDERINGS, "this compares letter by letter")
        result = results.get(use.operator, f"`{use.operator}` raises an error")
        return result, use.code, f"{new}.to_i"
    if use.operator == "*" and not other:
        return _REPEATS, use.code, new
    if use.operator not in ("+", *_ORDERINGS):
        return f"`{use.operator}` raises an error", use.code, new
    return None


def _described(field: Field) -> str:
    if field.widget == "check_box" and (values := possible_values(field)):
        return "the text " + " or ".join(map(json.dumps, values))
    return "text"


def _converted(use: NameUse, code: str) -> str:
    conversion = "to_f" if isinstance(use.literal, float) else "to_i"
    before, _, after = (code or use.written).partition(use.written or " ")
    return f"{before}{use.written}.{conversion}{after.removeprefix('.to_s')}"


def _with_other_literal(use: NameUse, literal: str) -> str:
    before, _, after = (use.code or use.literal_code).rpartition(use.literal_code or " ")
    return before + literal + after
