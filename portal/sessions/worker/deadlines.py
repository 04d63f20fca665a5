"""No session waits for ever: a submission that has stalled fails with its reason."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from portal.sessions import states
from portal.sessions.models import ENDED, Session, State
from portal.sessions.states import Change

_WAIT_FOR_A_WORKER = timedelta(minutes=15)
_WATCH_FOR_A_LATE_JOB = timedelta(days=1)


def _patience() -> timedelta:
    return timedelta(seconds=settings.SLIPWAY_SEARCH_SECONDS)


def end_stalled() -> None:
    """Fails the sessions that never reached the scheduler, and closes those long given up."""
    now, sessions = timezone.now(), Session.objects.without_plans()
    stalled = sessions.filter(
        Q(claimed_at__lt=now - _patience())
        | Q(claimed_at=None, created_at__lt=now - _WAIT_FOR_A_WORKER),
        state=State.SUBMITTING,
        attempted_at=None,
    )
    states.apply(map(_never_submitted, stalled))
    watched = sessions.filter(
        stop_wanted=True, job_id="", state__in=ENDED, ended_at__lt=now - _WATCH_FOR_A_LATE_JOB
    )
    states.apply(Change.of_facts(each, {"stop_wanted": False}) for each in watched)


def end_search(sought: Iterable[Session], looked_at: datetime) -> None:
    """Only after a poll has looked: a portal that was merely down must not give up a sound job."""
    states.apply(
        _never_confirmed(each)
        for each in sought
        if each.is_live and each.attempted_at and looked_at - each.attempted_at > _patience()
    )


def _never_submitted(session: Session) -> Change:
    cause = "No worker was free to submit it."
    if session.claimed_at:
        cause = "The worker stopped while it prepared the session's folder."
    return Change(session, State.FAILED, f"{cause} Nothing was submitted. Launch it again.")


def _never_confirmed(session: Session) -> Change:
    late = "If its job turns up later, Slipway cancels it."
    if session.stop_wanted:
        return Change(session, State.CANCELLED, f"It was cancelled while being submitted. {late}")
    reason = f"The scheduler never confirmed the submission. {late} Launch it again."
    return Change(session, State.FAILED, reason, {"stop_wanted": True})
