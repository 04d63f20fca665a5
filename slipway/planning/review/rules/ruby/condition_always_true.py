from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.planning.review.reviewed import Reviewed

_SUBMIT = "script:\n  qos: <%= if {} then 'long' else 'normal' end %>\n"
RULE = Rule(
    "condition-always-true",
    'A condition has `=` where `==` was meant, or a bare value after `||`. `kind == "a" || "b"` '
    'is true for every kind, because `"b"` alone is true.',
    bad={
        "form.yml": "attributes:\n  kind: {widget: select, options: [a, b, c]}\nform: [kind]\n",
        "submit.yml.erb": _SUBMIT.format('kind == "a" || "b"'),
    },
    good={"submit.yml.erb": _SUBMIT.format('kind == "a" || kind == "b"')},
)


def find(template: Reviewed) -> Iterator[Diagnostic]:
    for use, _ in template.uses("slip"):
        compared = f"{use.written} == {use.literal_code}"
        if use.operator == "=":
            cause, new = f"`=` sets {use.name} and does not compare it", compared
        else:
            cause = f"{use.literal_code} is not compared with {use.name}"
            new = use.code.removesuffix(use.literal_code) + compared
        message = f"{cause}, so this condition is always true."
        cure = template.replacement(use, use.code, new)
        yield RULE.at(template.origin(use), "warning", message, f"Write: {new}", cure)
