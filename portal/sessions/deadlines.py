"""No session waits for ever: a submission that has stalled fails with its reason."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from portal.sessions import states
from portal.sessions.models import ENDED, Session, State
from portal.sessions.states import Change

_WAIT_FOR_A_WORKER = timedelta(minutes=15)
_WATCH_FOR_A_LATE_JOB = timedelta(days=1)


def enforce() -> None:
    now = timezone.now()
    too_early = now - timedelta(seconds=settings.SLIPWAY_SEARCH_SECONDS)
    overdue = Session.objects.without_plans().filter(
        Q(attempted_at__lt=too_early)
        | Q(attempted_at=None, claimed_at__lt=too_early)
        | Q(claimed_at=None, created_at__lt=now - _WAIT_FOR_A_WORKER),
        state=State.SUBMITTING,
    )
    states.apply([_given_up(session) for session in overdue])
    watched = Session.objects.without_plans().filter(
        stop_wanted=True, job_id="", state__in=ENDED, ended_at__lt=now - _WATCH_FOR_A_LATE_JOB
    )
    states.apply([Change(s, s.state, s.reason, {"stop_wanted": False}) for s in watched])


def _given_up(session: Session) -> Change:
    if not session.attempted_at:
        cause = (
            "The worker stopped while it prepared the session's folder."
            if session.claimed_at
            else "No worker was free to submit it."
        )
        return Change(session, State.FAILED, f"{cause} Nothing was submitted. Launch it again.")
    late = "If its job turns up later, Slipway cancels it."
    if session.stop_wanted:
        return Change(session, State.CANCELLED, f"It was cancelled while being submitted. {late}")
    reason = f"The scheduler never confirmed the submission. {late} Launch it again."
    return Change(session, State.FAILED, reason, {"stop_wanted": True})
