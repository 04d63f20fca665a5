from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.render.yaml.document import Node

_FORM = "attributes:\n  hours: {widget: number_field, value: 1, min: 1%s}\nform: [hours]\n"
RULE = Rule(
    "no-time",
    "A field makes `wall_time` 0, as a blank does after `to_i`. Schedulers take that for no limit "
    "at all, or end the job at once.",
    bad={
        "form.yml": _FORM % "",
        "submit.yml.erb": "script:\n  wall_time: <%= hours.to_i * 3600 %>\n",
    },
    good={"form.yml": _FORM % ", required: true"},
)


def finding(node: Node) -> Diagnostic:
    names = " and ".join(node.origin.fields)
    message = "wall_time is 0, which a scheduler takes for no limit or for no time."
    return RULE.at(node.origin, "warning", message, f"Keep {names} above 0.")
