from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.render.yaml.document import Node

RULE = Rule(
    "not-a-number",
    "A key that takes a whole number has other text, and only the digits at its start count. "
    '`wall_time: "02:00:00"` is two seconds.',
    bad={"submit.yml": 'script:\n  wall_time: "02:00:00"\n'},
    good={"submit.yml": "script:\n  wall_time: 7200\n"},
)
_MEANINGS = {"wall_time": "seconds", "start_time": "seconds since 1970"}


def finding(key: str, node: Node, number: int) -> Diagnostic:
    unit = _MEANINGS.get(key)
    counted = f"{number} {unit}" if unit else number
    return RULE.at(
        node.origin,
        "warning",
        f'{key} takes a whole number, so "{node.text[:40]}" counts as {counted}.',
        f"Give it in {unit}." if unit else "Give digits only.",
    )
