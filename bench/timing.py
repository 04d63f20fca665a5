"""Taking samples, in milliseconds."""

import time
from collections.abc import Callable

Work = Callable[[], object]


def milliseconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def repeated(work: Work, count: int) -> list[float]:
    return [milliseconds(work) for _ in range(count)]


def in_turns(count: int, *works: Work) -> list[list[float]]:
    """Samples of each work after one untimed call. Taking turns, they share the machine's moods."""
    rounds = [[milliseconds(work) for work in works] for _ in range(count + 1)]
    return [list(samples) for samples in zip(*rounds[1:], strict=True)]
