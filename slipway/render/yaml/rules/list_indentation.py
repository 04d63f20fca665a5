import re
from collections import Counter
from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Replacement, Severity
from slipway.model.rule import Rule
from slipway.model.wording import counted
from slipway.render.yaml.document import Document
from slipway.render.yaml.source_map import SourceMap

RULE = Rule(
    "list-indentation",
    "An item of a list is indented by more or fewer spaces than the others. Either the file does "
    "not parse, or YAML silently folds the item into the one above it.",
    bad={"submit.yml": "script:\n  native:\n    - --nodes=1\n     - --exclusive\n"},
    good={"submit.yml": "script:\n  native:\n    - --nodes=1\n    - --exclusive\n"},
)

_ITEM = re.compile(r"^( *)-(?: .*)?$", re.MULTILINE)
# Items that follow each other, with nothing but blank lines and comments between them.
_RUN = re.compile(r"^ *-(?: .*)?(?:\n(?: *(?:#.*)?\n)* *-(?: .*)?)+$", re.MULTILINE)


def folded(document: Document, severity: Severity) -> Iterator[Diagnostic]:
    source = document.source
    for node in document.list_items:
        if node.style or " -" not in node.written:
            continue
        if swallowed := _ITEM.search(source.text, node.start + 1, node.end):
            result = f"so YAML folds two items into one: {node.written[:80]}"
            if found := around(source, swallowed.end(1), severity, result):
                yield found


def around(source: SourceMap, position: int, severity: Severity, result: str) -> Diagnostic | None:
    """The odd one out in the list that has an item at this position."""
    run = next((run for run in _RUN.finditer(source.text) if run.end() >= position), None)
    if not run or run.start() > position:
        return None
    items = list(_ITEM.finditer(source.text, run.start(), run.end()))
    counts = Counter(len(item[1]) for item in items)
    usual = max(counts, key=lambda indent: (counts[indent], indent % 2 == 0))
    odd = next((item for item in items if len(item[1]) != usual), None)
    if not odd:
        return None
    message = (
        f"This list item is indented by {counted(len(odd[1]), 'space')} "
        f"and the rest of its list by {usual}, {result}."
    )
    origin = source.origin(odd.end(1))
    if source.line(odd.start()) != origin.line:
        fix = "Spaces before the tag above it are kept. Start that tag with <%- or at the margin."
        return RULE.at(origin, severity, message, fix)
    cure = Replacement(f"{odd[1]}-", f"{' ' * usual}-")
    return RULE.at(origin, severity, message, f"Indent it by {usual} spaces.", cure)
