"""From a place in rendered text back to the template line and the fields that made it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from slipway.diagnostics import Origin
from slipway.render.rendered import Piece


@dataclass(frozen=True)
class SourceMap:
    file: str
    text: str
    pieces: tuple[Piece, ...] = ()  # none for a file that is no template

    @cached_property
    def _starts(self) -> list[int]:
        return [piece.start for piece in self.pieces] + [len(self.text)]

    @cached_property
    def _line_ends(self) -> list[int]:
        ends, at = [], self.text.find("\n")
        while at >= 0:
            ends.append(at)
            at = self.text.find("\n", at + 1)
        return ends

    def _lines_before(self, position: int) -> int:
        return bisect_right(self._line_ends, position - 1)

    def _piece_at(self, position: int) -> int:
        return max(0, min(bisect_right(self._starts, position), len(self.pieces)) - 1)

    def line(self, position: int) -> int:
        position = max(0, min(position, len(self.text) - 1))
        if not self.pieces:
            return self._lines_before(position) + 1
        piece = self.pieces[self._piece_at(position)]
        if piece.kind != "text":
            return piece.line
        return piece.line + self._lines_before(position) - self._lines_before(piece.start)

    def overlapping(self, start: int, end: int) -> Iterator[tuple[Piece, int]]:
        """The pieces in this stretch, each with its end. An empty value at its edge counts."""
        index = self._piece_at(start)
        while index > 0 and self._starts[index - 1] == start:
            index -= 1
        while index < len(self.pieces) and self._starts[index] <= end:
            piece, piece_end = self.pieces[index], self._starts[index + 1]
            if piece.start < end or piece.start == piece_end:
                yield piece, piece_end
            index += 1

    def origin(self, start: int, end: int | None = None) -> Origin:
        inside = self.overlapping(start, start + 1 if end is None else end)
        fields = dict.fromkeys(name for piece, _ in inside for name in piece.fields)
        return Origin(self.file, self.line(start), tuple(fields))

    def values(self, markup: bool = False) -> Iterator[tuple[Piece, str]]:
        """What each expression put into the text; with `markup`, all but the template's own."""
        for index, piece in enumerate(self.pieces):
            if piece.kind == "value" or (markup and piece.kind == "markup"):
                yield piece, self.text[piece.start : self._starts[index + 1]]
