"""Whether a session has shown that its app starts."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from portal.clusters.runners import CLUSTER_ERRORS
from portal.manage.smoke.visit import Unanswered, visit
from portal.sessions.access import owner_runner
from portal.sessions.models import Session, State
from slipway.model import session_files
from slipway.planning.jobscript.connection import MAX_BYTES, read_connection


@dataclass(frozen=True)
class SmokeOutcome:
    passed: bool | None  # None while it may still answer
    detail: str = ""
    seconds: float | None = None


def outcome_of(session: Session, timeout: int, *, was_silent: bool) -> SmokeOutcome:
    """`was_silent` says that it did not answer when its port first did."""

    def at(moment: datetime | None) -> float:
        return round(((moment or timezone.now()) - session.created_at).total_seconds(), 1)

    if not session.is_live:
        passed, detail = _of_an_ended(session)
        return SmokeOutcome(passed, detail, at(session.ended_at))
    silence = ""
    if session.can_connect:
        try:
            return SmokeOutcome(True, visit(session), at(None if was_silent else session.ready_at))
        except Unanswered as error:
            silence = str(error)
    if at(None) < timeout:
        return SmokeOutcome(None, silence)
    what = "did not end" if session.is_batch_job else "gave no answer"
    why = silence or f"It was {session.state}. {session.reason}".strip()
    return SmokeOutcome(False, f"It {what} within {timeout} s. {why}", at(None))


def _of_an_ended(session: Session) -> tuple[bool, str]:
    if session.state != State.COMPLETED or session.ending != "completed":
        return False, session.reason
    try:
        if session.is_batch_job or _offered_nothing(session):
            return True, "The job ended with status 0."
    except CLUSTER_ERRORS as trouble:
        return False, f"It ended, and whether it was to answer cannot be read. {trouble}"
    return False, "The job ended before its app answered."


def _offered_nothing(session: Session) -> bool:
    """A short job ends before anything has looked at its connection.yml."""
    if session.template == "vnc" or (session.plan.form and session.plan.form.view):
        return False
    file = owner_runner(session).read(session.path(session_files.CONNECTION), MAX_BYTES + 1)
    return not (file and read_connection(file.content).ports)
