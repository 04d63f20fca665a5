"""Shares out the workers: how often periodic work runs, and how many threads a cluster may hold."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone

from portal.sessions.models import Turn

_busy: Counter[tuple[object, str]] = Counter()
_lock = threading.Lock()


def take(name: str, seconds: float) -> bool:
    """True for one caller in every `seconds`, however many workers ask."""
    now = timezone.now()
    turn, created = Turn.objects.get_or_create(name=name, defaults={"taken_at": now})
    # A tenth early, or a tick that comes a moment too soon would double the wait.
    if created or abs(now - turn.taken_at) < timedelta(seconds=seconds * 0.9):
        return created
    return bool(Turn.objects.filter(name=name, taken_at=turn.taken_at).update(taken_at=now))


@contextmanager
def thread_for(work: object, cluster: str, threads: int) -> Iterator[bool]:
    """Whether this thread may do the work: a cluster that hangs holds only so many at once."""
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
    """What is skipped, a tick sends again."""
    with thread_for(work, cluster, threads) as may:
        if may:
            work(cluster)
