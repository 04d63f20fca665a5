"""A measurement beside another, held to a target, and the Markdown table of such lines."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

_HEADINGS = ("What", "Median", "95th", "Beside", "Median", "95th", "Ratio", "Target", "Result")


@dataclass(frozen=True)
class Figure:
    what: str
    samples: Sequence[float]
    unit: str = "ms"

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def p95(self) -> float:
        """By nearest rank, so it is always a value that was measured."""
        return sorted(self.samples)[math.ceil(0.95 * len(self.samples)) - 1]

    def cells(self) -> tuple[str, str, str]:
        p95 = f"{_rounded(self.p95)} {self.unit}".strip() if len(self.samples) > 1 else ""
        return self.what, f"{_rounded(self.median)} {self.unit}".strip(), p95


@dataclass(frozen=True)
class Target:
    kind: Literal["at most", "at least", "faster by"]
    ratio: float
    of: Literal["median", "p95"] = "median"

    def __str__(self) -> str:
        return f"{self.kind} {self.ratio:g}×" + (" (95th)" if self.of == "p95" else "")


@dataclass(frozen=True)
class Line:
    """Without a target a line only informs. Without a second figure it has no ratio."""

    figure: Figure
    beside: Figure | None = None
    target: Target | None = None

    @property
    def ratio(self) -> float | None:
        if not self.beside:
            return None
        statistic = self.target.of if self.target else "median"
        ours, theirs = getattr(self.figure, statistic), getattr(self.beside, statistic)
        if self.target and self.target.kind == "faster by":
            ours, theirs = theirs, ours
        return float(ours / theirs)

    @property
    def result(self) -> str:
        if not self.target or (ratio := self.ratio) is None:
            return ""
        limit = self.target.ratio
        is_met = ratio <= limit if self.target.kind == "at most" else ratio >= limit
        return "met" if is_met else "**missed**"

    def cells(self) -> tuple[str, ...]:
        beside = self.beside.cells() if self.beside else ("", "", "")
        ratio = "" if self.ratio is None else f"{_rounded(self.ratio)}×"
        return *self.figure.cells(), *beside, ratio, str(self.target or ""), self.result


def markdown(lines: Iterable[Line]) -> str:
    rows = [_HEADINGS, ("---",) * len(_HEADINGS), *(line.cells() for line in lines)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
