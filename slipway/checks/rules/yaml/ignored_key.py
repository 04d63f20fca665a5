from collections.abc import Collection, Iterator, Mapping

from slipway.diagnostics import Diagnostic, Replacement, nearest
from slipway.render.document import Node
from slipway.rule import Rule

RULE = Rule(
    "ignored-key",
    "A key that nothing reads, usually misspelt or indented under the wrong parent. "
    "Open OnDemand ignores it without a word.",
    bad={"submit.yml": "script:\n  walltime: 7200\n"},
    good={"submit.yml": "script:\n  wall_time: 7200\n"},
)


def find(
    mapping: Node, known: Collection[str], place: str, cures: Mapping[str, str]
) -> Iterator[Diagnostic]:
    """`cures` holds the advice for keys that are more than a misspelling."""
    for key, node in mapping.entries.items():
        if key not in known:
            yield finding(key, node, place, nearest(key, known), cures.get(key.lower()))


def finding(key: str, node: Node, place: str, near: str | None, cure: str | None) -> Diagnostic:
    origin = (node.key or node).origin
    if key[:1].isspace() and not key[0].isascii():
        message = f"This line is indented with U+{ord(key[0]):04X}, which YAML takes for a letter."
        return RULE.at(origin, "warning", message, "Indent it with plain spaces.")
    message = f"{key} is no key of {place}, so it is ignored."
    if near and not cure:
        return RULE.at(origin, "warning", message, f"Write: {near}", Replacement(key, near))
    return RULE.at(origin, "warning", message, cure or "Remove it.")
