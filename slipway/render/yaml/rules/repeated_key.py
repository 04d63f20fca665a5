from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.render.yaml.document import Document

RULE = Rule(
    "repeated-key",
    "A mapping has the same key twice. YAML keeps the last value and drops the first without a "
    "word, so a second `native` list takes the place of the first.",
    bad={"submit.yml": "script:\n  native: [--nodes=1]\n  native: [--exclusive]\n"},
    good={"submit.yml": "script:\n  native: [--nodes=1, --exclusive]\n"},
)


def find(document: Document) -> Iterator[Diagnostic]:
    for first, last in document.replaced:
        if first.key and last.key and first.plain() != last.plain():
            yield RULE.at(
                last.key.origin,
                "warning",
                f"{last.key.text} is given again, so its value on line {first.key.origin.line} "
                "is dropped.",
                "Keep one, or join the two.",
            )
