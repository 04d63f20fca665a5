from slipway.model.diagnostics import Diagnostic, Replacement
from slipway.model.rule import Rule
from slipway.render.yaml.document import Node

RULE = Rule(
    "retyped-value",
    "YAML reads some unquoted text as a number or a truth value, and writes it back differently: "
    "`01:30:00` becomes `5400`, `010` becomes `8`, `3.10` becomes `3.1` and `no` becomes `false`.",
    bad={"submit.yml": "script:\n  native:\n    - -t\n    - 01:30:00\n"},
    good={"submit.yml": 'script:\n  native:\n    - -t\n    - "01:30:00"\n'},
)


def is_retyped(node: Node) -> bool:
    return node.is_scalar and not isinstance(node.value, str) and node.text != node.written


def finding(node: Node) -> Diagnostic:
    quoted = f'"{node.written}"'
    return RULE.at(
        node.origin,
        "warning",
        f"YAML turns the unquoted {node.written} into {node.text or 'nothing'}.",
        f"Put it in quotes: {quoted}",
        None if node.origin.fields else Replacement(node.written, quoted),
    )
