"""The whole Plan travels from the web server to a worker through the database, encrypted."""

from django.db import connection

from portal.core import sealed
from portal.sessions.models import Session, State, WaitingPlan
from slipway.plan import Plan


def keep(session: Session, plan: Plan) -> None:
    WaitingPlan.objects.create(session_id=session.pk, sealed=seal(plan))


def seal(plan: Plan) -> bytes:
    return sealed.seal(_purpose(plan.session_id), plan)


def take(session: Session) -> Plan | None:
    """For the worker that has claimed the session. None if this secret key does not open it."""
    waiting = WaitingPlan.objects.filter(pk=session.pk)
    stored = waiting.values_list("sealed", flat=True).first()
    waiting.delete()
    return sealed.opened(_purpose(str(session.pk)), bytes(stored or b""), Plan)


def wipe_unclaimed() -> None:
    """Those that no worker will take: cancelled, given up, or put back by a restore."""
    spent = WaitingPlan.objects.exclude(session__state=State.SUBMITTING, session__attempted_at=None)
    if spent.exists():
        spent.delete()
        empty_write_ahead_log()


def empty_write_ahead_log() -> None:
    """SQLite's log keeps old pages until they are overwritten, in the folder that has the key.

    While a backup reads the database this gives up at once, since it would hold up all writers.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout=200")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout={int(usual)}")


def _purpose(session_id: str) -> str:
    return f"waiting-plan:{session_id}"
