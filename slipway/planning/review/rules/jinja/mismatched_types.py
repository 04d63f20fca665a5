import re
from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.form import NUMBER_WIDGETS, Field
from slipway.model.rule import Rule
from slipway.planning.review.reviewed import EQUALITIES, NEGATIONS, Reviewed, is_number, outcome
from slipway.render.outline import NameUse

_SUBMIT = "script:\n  native:\n    - --nodes=1\n{%% if %s %%}\n    - --gres=gpu:1\n{%% endif %%}\n"
RULE = Rule(
    "mismatched-types",
    "In Jinja a check box is true or false, a number field is a number, and every other field is "
    'text. A check box or a number never equals `"1"`, and text never equals `1`.',
    bad={
        "form.yml": "attributes:\n  gpu: {widget: check_box}\nform: [gpu]\n",
        "submit.yml.j2": _SUBMIT % 'gpu == "1"',
    },
    good={"submit.yml.j2": _SUBMIT % "gpu"},
)

_IN_A_LIST = ("in", "not in")


def find(template: Reviewed) -> Iterator[Diagnostic]:
    for use, field in template.uses("operation"):
        kinds = {isinstance(each, str) for each in template.alternatives(use)}
        if field.fixed or field.multiple or len(kinds) > 1:
            continue
        if mismatch := _mismatch(use, field):
            described, new = mismatch
            message = f"{use.name} is {described}, so {_result(use)}."
            cure = template.replacement(use, _as_written(template, use), new)
            yield RULE.at(template.origin(use), "warning", message, f"Write: {new}", cure)


def _mismatch(use: NameUse, field: Field) -> tuple[str, str] | None:
    """What the field is, and what to write."""
    is_text, is_negated = isinstance(use.literal, str), use.operator in NEGATIONS
    if field.widget == "check_box":
        if not is_text or use.operator not in EQUALITIES:
            return None
        is_ticked = str(use.literal).lower() in (field.checked_value.lower(), "true", "yes", "on")
        return "true or false", use.written if is_ticked != is_negated else f"not {use.written}"
    if field.widget in NUMBER_WIDGETS:
        if not is_text or use.operator == "*":
            return None
        if use.literal == "":
            return "a number or none", f"{use.written} is {'not ' * is_negated}none"
        if use.operator == "+":
            return "a number", _expression(use, use.written, f'"{use.literal}"', "~")
        return "a number", _expression(use, use.written, str(use.literal), use.operator)
    if is_number(use.literal):
        conversion = f"{use.written} | {'float' if isinstance(use.literal, float) else 'int'}"
        return "text", _expression(use, conversion, str(use.literal), use.operator)
    return None


def _result(use: NameUse) -> str:
    if use.operator in EQUALITIES:
        return outcome(use)
    if use.operator == "*":
        return "this repeats the text and does not multiply"
    return f"this `{use.operator}` raises an error"


def _expression(use: NameUse, subject: str, literal: str, operator: str) -> str:
    if operator in _IN_A_LIST:
        return f"{subject} {operator} [{literal}]"
    return (
        f"{literal} {operator} {subject}"
        if use.literal_first
        else f"{subject} {operator} {literal}"
    )


def _as_written(template: Reviewed, use: NameUse) -> str:
    """Jinja's parser keeps no columns, so the expression is looked for on its line."""
    literal = rf"""["']?{re.escape(str(use.literal))}["']?(?![\w.])"""
    pattern = _expression(use, rf"\b{re.escape(use.written)}\b", literal, re.escape(use.operator))
    line = template.app.line(template.file, use.line)
    found = use.operator not in _IN_A_LIST and re.search(r"\s*".join(pattern.split(" ")), line)
    return found[0] if found else ""
