"""How often periodic work runs, across all workers."""

from datetime import timedelta

from django.utils import timezone

from portal.sessions.models import Turn

TICK = "tick"  # it needs both: beat sends it, and a worker runs it


def take(name: str, seconds: float) -> bool:
    """True for one caller in every `seconds`, however many workers ask."""
    now = timezone.now()
    turn, created = Turn.objects.get_or_create(name=name, defaults={"taken_at": now})
    # A tenth early, or a tick that comes a moment too soon would double the wait.
    if created or abs(now - turn.taken_at) < timedelta(seconds=seconds * 0.9):
        return created
    return bool(Turn.objects.filter(name=name, taken_at=turn.taken_at).update(taken_at=now))
