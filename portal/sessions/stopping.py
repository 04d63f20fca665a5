"""Cancels the jobs that are no longer wanted, each as its owner."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from portal.sessions import states
from portal.sessions.access import TROUBLE, ClusterGone, end_of_log, owner_runner, scheduler_of
from portal.sessions.models import Session
from portal.sessions.states import Change

_RETRY_AFTER = timedelta(seconds=5)


def due() -> Q:
    """Sessions whose job is to be cancelled now."""
    rested = Q(stop_tried_at=None) | Q(stop_tried_at__lt=timezone.now() - _RETRY_AFTER)
    return Q(stop_wanted=True) & ~Q(job_id="") & rested


def stop_unwanted(cluster: str) -> None:
    # Fixed at the start, so that a cancel that keeps failing waits for the next task.
    waiting = Session.objects.filter(due(), cluster=cluster)
    while session := waiting.without_plans().select_related("user").first():
        if waiting.filter(pk=session.pk).update(stop_tried_at=timezone.now()):
            _stop(session)


def _stop(session: Session) -> None:
    try:
        scheduler_of(session).cancel(owner_runner(session).run, session.job_id)
    except ClusterGone as gone:
        states.record_stopped(session, f"Job {session.job_id} may still be running. {gone}")
    except TROUBLE as trouble:
        if session.is_live and not session.is_orphaned:  # for which the poll gives the reason
            reason = f"The job is not cancelled yet; Slipway keeps trying. {trouble}"
            states.apply([Change(session, session.state, reason)])
    else:
        states.record_stopped(session, "It was cancelled.", end_of_log(session))
