from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.planning.form.fields import is_on
from slipway.render.yaml.document import Node

_SUBMIT = "script:\n  email_on_terminated: <%%= %s %%>\n"
RULE = Rule(
    "not-true-or-false",
    'A key that is on or off has another value. Only `false` and no value are off: `0`, `""` and '
    '`"false"` in quotes are on, so a check box that is not ticked switches it on.',
    bad={
        "form.yml": "attributes:\n  mail: {widget: check_box}\nform: [mail]\n",
        "submit.yml.erb": _SUBMIT % "mail",
    },
    good={"submit.yml.erb": _SUBMIT % 'mail == "1"'},
)


def find(key: str, node: Node) -> Iterator[Diagnostic]:
    if node.value is False or is_on(node):
        return
    shown = f'"{node.text}"' if isinstance(node.value, str) else node.text
    field = next(iter(node.origin.fields), None)
    cure = f'Write: {key}: <%= {field} == "1" %>' if field else "Write true or false, unquoted."
    yield RULE.at(node.origin, "warning", f"{key} is {shown}, which counts as true.", cure)
