"""Notices that a scheduler has cut a job's run short, to start it again."""

from portal.sessions.models import Session
from slipway.schedulers.base import JobStatus

_CAUSES = "as it does when a node fails, another job takes precedence or someone asks it to"


def is_new(session: Session, status: JobStatus) -> bool:
    """True once for a requeue, whether or not a poll sees the job wait between its runs."""
    if status.was_requeued and not session.notice:
        return True
    if status.run and session.job_run:
        return status.was_requeued and status.run != session.job_run
    if not session.started_at:
        return False
    if status.was_requeued or session.job_run:  # most schedulers name no run while the job waits
        return status.was_requeued and status.state == "queued"
    has_moved = bool(session.hosts and status.hosts) and status.hosts[0] not in session.hosts
    return status.state == "queued" or (status.state == "running" and has_moved)


def notice(session: Session) -> str:
    """It stays on the card, so it must still be true when the session has ended."""
    where = f" on {session.hosts[0]}" if session.hosts else ""
    lost = f" Its run{where} was cut short, and work that was not saved there is lost."
    return f"The scheduler requeued the job, {_CAUSES}.{lost if session.started_at else ''}"
