from collections.abc import Iterator

from slipway.checks.reviewed import Reviewed, possible_values
from slipway.diagnostics import Diagnostic
from slipway.rule import Rule

_SUBMIT = 'script:\n  native:\n    - "--nodes=1"\n<%- if {} -%>\n    - "--exclusive"\n<%- end -%>\n'
RULE = Rule(
    "check-box-always-true",
    'A check box that is not ticked gives the text `"0"`. In Ruby that is true, and not blank, so '
    "a condition on the box alone takes the same branch whether it is ticked or not.",
    bad={
        "form.yml": "attributes:\n  whole_node: {widget: check_box}\nform: [whole_node]\n",
        "submit.yml.erb": _SUBMIT.format("whole_node"),
    },
    good={"submit.yml.erb": _SUBMIT.format('whole_node == "1"')},
)
_ASKS_IF_BLANK = ("blank?", "empty?")


def find(template: Reviewed) -> Iterator[Diagnostic]:
    for use, field in template.uses("condition"):
        values = possible_values(field)
        if field.widget != "check_box" or not values:
            continue
        if use.operator in (*_ASKS_IF_BLANK, "present?", "presence") and not all(
            value.strip() for value in values
        ):
            continue
        always = "false" if use.operator in _ASKS_IF_BLANK else "true"
        message = (
            f'{use.name} is the text "{field.unchecked_value}" when it is not ticked, '
            f"so `{use.code}` is always {always}."
        )
        operator = "!=" if use.operator in _ASKS_IF_BLANK else "=="
        new = f'{use.written} {operator} "{field.checked_value}"'
        cure = template.replacement(use, f"!{use.code}", f"!({new})")
        cure = cure or template.replacement(use, use.code, new)
        yield RULE.at(template.origin(use), "warning", message, f"Write: {new}", cure)
