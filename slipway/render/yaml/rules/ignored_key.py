import re
from collections.abc import Collection, Iterator, Mapping

from slipway.model.diagnostics import Diagnostic, Replacement, nearest
from slipway.model.rule import Rule
from slipway.render.yaml.document import Document, Node

RULE = Rule(
    "ignored-key",
    "A key that nothing reads, usually misspelt or indented under the wrong parent. "
    "Open OnDemand ignores it without a word.",
    bad={"submit.yml": "script:\n  walltime: 7200\n"},
    good={"submit.yml": "script:\n  wall_time: 7200\n"},
)
_NEXT_DOCUMENT = re.compile(r"^---.*\n(?=(?: *(?:#.*)?\n)* *\w+:)", re.MULTILINE)


def in_later_documents(document: Document) -> Iterator[Diagnostic]:
    source = document.source
    if marker := _NEXT_DOCUMENT.search(source.text, document.root.end):
        message = "This --- starts a second YAML document, so the keys below it are ignored."
        yield RULE.at(source.origin(marker.start()), "warning", message, "Remove this line.")


def find(
    mapping: Node, known: Collection[str], place: str, cures: Mapping[str, str]
) -> Iterator[Diagnostic]:
    """`cures` holds the advice for keys that are more than a misspelling."""
    for key, node in mapping.entries.items():
        if key not in known:
            yield finding(key, node, place, nearest(key, known), cures.get(key.lower()))


def finding(key: str, node: Node, place: str, near: str | None, cure: str | None) -> Diagnostic:
    origin = (node.key or node).origin
    message = f"{key} is no key of {place}, so it is ignored."
    if near and not cure:
        return RULE.at(origin, "warning", message, f"Write: {near}", Replacement(key, near))
    return RULE.at(origin, "warning", message, cure or "Remove it.")
