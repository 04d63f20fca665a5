"""`slipway serve` with no visitor and no session: all its processes, warm sandboxes included."""

import time
from collections.abc import Iterator

import psutil

from bench.run import Run
from bench.served import megabytes, processes_of, served
from bench.table import Figure, Line

_SETTLING_SECONDS = 3


def measure(run: Run) -> Iterator[Line]:
    seconds = run.count(10)
    with served(run) as portal:
        time.sleep(_SETTLING_SECONDS)
        processes = processes_of(portal)
        before = _cpu_seconds(processes)
        time.sleep(seconds)
        share = (_cpu_seconds(processes) - before) / seconds
        yield Line(Figure("`slipway serve` at rest: memory", [megabytes(processes)], "MB"))
        yield Line(Figure("`slipway serve` at rest: share of a core", [100 * share], "%"))


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    """With that of the commands that they have run."""
    return sum(sum(each.cpu_times()[:4]) for each in processes if each.is_running())
