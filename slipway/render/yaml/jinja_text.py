"""Keeps what a Jinja expression gives inside its YAML scalar, whatever characters it holds.

Text that could mean something to YAML is swapped for a marker before parsing and put back after.
"""

import re

from slipway.render.yaml.document import Document, Node
from slipway.render.yaml.scalars import UNPRINTABLE, quoted
from slipway.render.yaml.source_map import SourceMap

_HARMLESS = re.compile(r"((--?|/)?[A-Za-z0-9][A-Za-z0-9_./+=-]*)?")
_MARKER = re.compile("\ue000([0-9]{1,7})\ue001")


def set_aside(source: SourceMap) -> tuple[SourceMap, list[str]]:
    if all(_HARMLESS.fullmatch(text) for _, text in source.values()):
        return source, []
    texts: list[str] = []
    parts, pieces, length = [], [], 0
    for piece, end in source.overlapping(0, len(source.text)):
        part = source.text[piece.start : end]
        if piece.kind == "value" and not _HARMLESS.fullmatch(part):
            texts.append(part)
            part = f"\ue000{len(texts) - 1}\ue001"
        elif piece.kind == "markup":  # `tojson` of a text that looks like a marker
            part = part.replace("\ue000", "\\ue000")
        pieces.append(piece._replace(start=length))
        parts.append(part)
        length += len(part)
    return SourceMap(source.file, "".join(parts), tuple(pieces)), texts


def put_back(document: Document, texts: list[str]) -> str:
    """Restore the scalars, and give the text of a YAML file that means the same."""

    def restored(text: str) -> str:
        return _MARKER.sub(lambda at: "".join(texts[int(at[1]) : int(at[1]) + 1]), text)

    def in_comment(text: str) -> str:
        return _MARKER.sub(lambda at: UNPRINTABLE.sub(" ", restored(at[0])), text)

    source = document.source
    shown, done = [], 0
    for node in document.scalars:
        written = source.text[node.start : node.end]
        is_marked = bool(texts) and "\ue000" in written
        if is_marked or _was_retyped(node, source):
            node.value = node.written = restored(node.written)
            line_ends = written[len(written.rstrip()) :]  # a block scalar takes these with it
            shown += [in_comment(source.text[done : node.start]), quoted(node.value), line_ends]
            node.style, done = '"', node.end
    if texts:
        _restore_keys(document.root)
    return "".join([*shown, in_comment(source.text[done:])])


def _was_retyped(node: Node, source: SourceMap) -> bool:
    if isinstance(node.value, str) or not node.written:
        return False
    inside = source.overlapping(node.start, node.end)
    return any(piece.kind == "value" and end > piece.start for piece, end in inside)


def _restore_keys(node: Node) -> None:
    if isinstance(node.value, dict):
        node.value = {
            item.key.written if item.key else name: item for name, item in node.value.items()
        }
    if not node.is_scalar:
        for item in node.entries.values() if isinstance(node.value, dict) else node.value:
            _restore_keys(item)
