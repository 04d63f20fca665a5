"""Refuses a user's text that an ERB template would let out of its YAML scalar.

ERB templates quote for themselves, rightly or not, so their output cannot be mended. It can be
checked: what the user typed must come out of YAML as it went in.
"""

import re
from collections.abc import Iterator, Mapping

import yaml

from slipway.model.diagnostics import Refused, found_at
from slipway.model.form import Field
from slipway.model.limits import Limits
from slipway.render.rendered import Piece
from slipway.render.yaml.document import Document, parse
from slipway.render.yaml.source_map import SourceMap

_SYNTAX = re.compile(r"""[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"'\\#:,\[\]{}&*!|>%@`?]|-(?!\S)""")
FOR_THE_AUTHOR = "The app's author can allow any text with"
_COMMENT = re.compile(r"(^|\s)#")


def parse_guarded(source: SourceMap, limits: Limits, fields: Mapping[str, Field]) -> Document:
    suspects = list(_suspects(source, fields))
    try:
        document = parse(source, limits)
    except (yaml.YAMLError, Refused):
        _blame(source, limits, suspects)
        raise
    for field, piece, text in suspects:
        if not _is_intact(document, field.value, piece, text):
            raise refusal(field, source, piece.start)
    return document


def refusal(field: Field, source: SourceMap, position: int) -> Refused:
    signs = " ".join(dict.fromkeys(_named(sign) for sign in _SYNTAX.findall(field.value)))
    which = f" ({signs})" if signs and field.widget != "password_field" else ""
    message = (
        f"{field.label} ({field.name}) would not reach the job as you typed it: "
        f"this app's submit file would read some of it as YAML{which}."
    )
    fix = f"Change the text. {FOR_THE_AUTHOR} <%= {field.name}.to_json %>."
    origin = source.origin(position)
    return Refused(found_at(origin, "text-changed", "error", message, fix, field=field.name))


def _named(sign: str) -> str:
    return sign if sign.isprintable() else repr(sign)[1:-1]


def _suspects(source: SourceMap, fields: Mapping[str, Field]) -> Iterator[tuple[Field, Piece, str]]:
    risky = [field for field in fields.values() if _SYNTAX.search(field.value)]
    for piece, text in source.values(markup=True) if risky else ():
        for field in risky:
            if field.name in piece.fields:
                if _SYNTAX.search(text):
                    yield field, piece, text
            else:
                yield from _untraced(field, piece, text)


def _untraced(field: Field, piece: Piece, text: str) -> Iterator[tuple[Field, Piece, str]]:
    """Finds by substring the text that was not traced, as through a nested template."""
    whole = field.value.strip()
    for part in [whole] if whole in text else dict.fromkeys(whole.split()):
        if len(part) > 2 and _SYNTAX.search(part):
            for place in re.finditer(re.escape(part), text):
                yield field, piece._replace(start=piece.start + place.start()), part


def _is_intact(document: Document, value: str, piece: Piece, text: str) -> bool:
    start, end = piece.start, piece.start + len(text)
    scalars = [node for node in document.scalars if node.start < end and node.end > start]
    if not scalars:
        whole = document.source.text
        before = whole[whole.rfind("\n", 0, start) + 1 : start]
        if _COMMENT.search(before) and len(text.splitlines()) == 1:
            return True

    def came_through(part: str) -> bool:
        return any(part.strip().lower() in node.written.lower() for node in scalars)

    if came_through(value):
        return True
    if value.strip() in text:
        return False
    if text.strip().lower() in value.lower() or (scalars and scalars[0].start < start):
        return came_through(text)
    # The expression wrote YAML of its own around parts of the text.
    return all(came_through(word) for word in value.split() if word in text)


def _blame(source: SourceMap, limits: Limits, suspects: list[tuple[Field, Piece, str]]) -> None:
    """Refuse a field if the YAML parses once the users' text is made harmless."""
    text = source.text
    for field, piece, inserted in suspects:
        part = field.value if field.value in inserted else inserted
        harmless = inserted.replace(part, "x" * len(part))
        text = text[: piece.start] + harmless + text[piece.start + len(inserted) :]
        try:
            parse(SourceMap(source.file, text), limits)
        except (yaml.YAMLError, Refused):
            continue
        raise refusal(field, source, piece.start) from None
