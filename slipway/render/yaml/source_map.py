"""From a place in rendered text back to the template line and the fields that made it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from slipway.model.diagnostics import Origin
from slipway.render.rendered import Piece

_LINE_END = re.compile("\n")


@dataclass(slots=True, eq=False)
class SourceMap:
    file: str
    text: str
    pieces: tuple[Piece, ...] = ()  # none for a file that is no template
    _starts: list[int] = field(init=False, repr=False)
    _line_ends: list[int] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._starts = [piece.start for piece in self.pieces]
        self._starts.append(len(self.text))
        self._line_ends = [end.start() for end in _LINE_END.finditer(self.text)]

    def _piece_at(self, position: int) -> int:
        return bisect_right(self._starts, position, 1, len(self.pieces)) - 1

    def line(self, position: int) -> int:
        if position >= len(self.text):
            position = max(len(self.text) - 1, 0)
        if not self.pieces:
            return bisect_left(self._line_ends, position) + 1
        start, line, kind, _ = self.pieces[self._piece_at(position)]
        if kind != "text":
            return line
        return line + bisect_left(self._line_ends, position) - bisect_left(self._line_ends, start)

    def overlapping(self, start: int, end: int) -> list[tuple[Piece, int]]:
        """The pieces in this stretch, each with its end. An empty value at its edge counts."""
        starts, found = self._starts, []
        first = min(self._piece_at(start), bisect_left(starts, start))
        for index in range(first, bisect_right(starts, end, 0, len(self.pieces))):
            piece_end = starts[index + 1]
            if starts[index] < end or starts[index] == piece_end:
                found.append((self.pieces[index], piece_end))
        return found

    def origin(self, start: int, end: int | None = None) -> Origin:
        fields: dict[str, None] = {}
        for piece, _ in self.overlapping(start, start + 1 if end is None else end):
            for name in piece.fields:
                fields[name] = None
        return Origin(self.file, self.line(start), tuple(fields))

    def values(self, markup: bool = False) -> list[tuple[Piece, str]]:
        """What each expression put into the text; with `markup`, all but the template's own."""
        return [
            (piece, self.text[piece.start : self._starts[index]])
            for index, piece in enumerate(self.pieces, 1)
            if piece.kind == "value" or (markup and piece.kind == "markup")
        ]
