"""Shares out the workers: how often periodic work runs, and how many threads a cluster may hold."""

import threading
from collections import Counter
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from portal.sessions.models import Turn

_busy: Counter[tuple[Callable[[str], None], str]] = Counter()
_lock = threading.Lock()


def take(name: str, seconds: float) -> bool:
    """True for one caller in every `seconds`, however many workers ask."""
    now = timezone.now()
    turn, created = Turn.objects.get_or_create(name=name, defaults={"taken_at": now})
    # A tenth early, or a tick that comes a moment too soon would double the wait.
    if created or abs(now - turn.taken_at) < timedelta(seconds=seconds * 0.9):
        return created
    return bool(Turn.objects.filter(name=name, taken_at=turn.taken_at).update(taken_at=now))


def run_unless_busy(work: Callable[[str], None], cluster: str, threads: int = 1) -> None:
    """A cluster that hangs holds only this many threads. What is skipped, a tick sends again."""
    key = work, cluster
    with _lock:
        if _busy[key] >= threads:
            return
        _busy[key] += 1
    try:
        work(cluster)
    finally:
        with _lock:
            _busy[key] -= 1
