from collections.abc import Iterator

from slipway.model.app import language_of
from slipway.model.diagnostics import Diagnostic
from slipway.model.form import Field
from slipway.model.rule import Rule
from slipway.planning.review.reviewed import Reviewed, possible_values

_SUBMIT = 'script:\n  native:\n    - "--nodes=1"\n<%- if {} -%>\n    - "--exclusive"\n<%- end -%>\n'
RULE = Rule(
    "check-box-always-true",
    'A check box that is not ticked gives the text `"0"`. In Ruby that is true, and neither blank '
    "nor `nil`, so a condition on the box alone takes the same branch whether it is ticked or "
    "not. So does one on a choice between yes and no.",
    bad={
        "form.yml": "attributes:\n  whole_node: {widget: check_box}\nform: [whole_node]\n",
        "submit.yml.erb": _SUBMIT.format("whole_node"),
    },
    good={"submit.yml.erb": _SUBMIT.format('whole_node == "1"')},
)
_NO = ("0", "false", "no", "off")
_ASKS_IF_BLANK = ("blank?", "empty?")
_ASKS_IF_MISSING = (*_ASKS_IF_BLANK, "nil?")


def find(template: Reviewed) -> Iterator[Diagnostic]:
    for use, field in template.uses("condition"):
        values = possible_values(field)
        no = next((value for value in values if value.lower() in _NO), None)
        no = field.unchecked_value if field.widget == "check_box" else no
        if len(set(values)) != 2 or no is None:
            continue
        if use.operator == "nil?" and not _is_a_box_in_every_form(template, field):
            continue
        yes = next(value for value in values if value != no)
        when = "it is not ticked" if field.widget == "check_box" else "that is chosen"
        if use.operator in (*_ASKS_IF_BLANK, "present?", "presence") and not all(
            value.strip() for value in values
        ):
            continue
        always = "false" if use.operator in _ASKS_IF_MISSING else "true"
        message = f'{use.name} is the text "{no}" when {when}, so `{use.code}` is always {always}.'
        operator = "!=" if use.operator in _ASKS_IF_MISSING else "=="
        new = f'{use.written} {operator} "{yes}"'
        cure = template.replacement(use, f"!{use.code}", f"!({new})")
        cure = cure or template.replacement(use, use.code, new)
        yield RULE.at(template.origin(use), "warning", message, f"Write: {new}", cure)


def _is_a_box_in_every_form(template: Reviewed, field: Field) -> bool:
    """Another sub-app, or a generated form for another user, may lack it. Then it is nil."""
    can_vary = template.app.sub_apps or language_of(template.form.file)
    return field.widget == "check_box" and not can_vary
