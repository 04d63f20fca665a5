"""Shares out a process's threads, so that a cluster that hangs cannot hold them all."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_busy: Counter[tuple[object, str]] = Counter()
_lock = threading.Lock()


@contextmanager
def thread_for(work: object, cluster: str, threads: int) -> Iterator[bool]:
    """Whether this thread may do the work. Only a limited number may for one cluster at once."""
    key = work, cluster
    with _lock:
        may = _busy[key] < threads
        _busy[key] += may
    try:
        yield may
    finally:
        with _lock:
            _busy[key] -= may


def run_unless_busy(work: Callable[[str], None], cluster: str, threads: int = 1) -> None:
    """Skipping the work is safe, since the next tick sends it again."""
    with thread_for(work, cluster, threads) as may:
        if may:
            work(cluster)
