"""The geometry of the chart of launches a day, in percent of its width and height."""

from dataclasses import dataclass
from datetime import date

from portal.manage.tallies import Tally, total

_LEAST_HEIGHT = 2.0  # one failure among thousands of launches must still show


@dataclass(frozen=True)
class Bar:
    day: date
    tally: Tally
    left: float
    height: float
    failed_height: float


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    bar_width: float
    peak: int
    total: Tally


def chart_of(days: dict[date, Tally]) -> Chart:
    peak, step = max(tally.launches for tally in days.values()), 100 / len(days)

    def height(count: int) -> float:
        return max(_LEAST_HEIGHT, 100 * count / peak) if count else 0

    bars = [
        Bar(day, tally, (index + 0.15) * step, height(tally.launches), height(tally.failures))
        for index, (day, tally) in enumerate(days.items())
    ]
    return Chart(bars, 0.7 * step, peak, total(days.values()))
