"""Cancels the jobs that are no longer wanted, each as its owner."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions import states
from portal.sessions.access import ClusterGone, end_of_log, is_removed, owner_runner, scheduler_of
from portal.sessions.models import Session, State
from portal.sessions.states import Change
from portal.sessions.worker.outcomes import unproven
from slipway.model.command import CommandError

_RETRY_AFTER = timedelta(seconds=5)


def due_to_stop() -> Q:
    """Sessions whose job is to be cancelled now."""
    rested = Q(stop_tried_at=None) | Q(stop_tried_at__lt=timezone.now() - _RETRY_AFTER)
    return Q(stop_wanted=True) & ~Q(job_id="") & rested


def stop_unwanted(cluster: str) -> None:
    # Fixed at the start, so that a cancel that keeps failing waits for the next task.
    waiting = Session.objects.filter(due_to_stop(), cluster=cluster)
    while session := waiting.without_plans().select_related("user").first():
        if waiting.filter(pk=session.pk).update(stop_tried_at=timezone.now()):
            _stop(session)


def _stop(session: Session) -> None:
    try:
        reason = _cancel_if_its_own(session)
    except CLUSTER_ERRORS as trouble:
        if is_removed(session.cluster):  # it may never answer again
            gone = ClusterGone(session.cluster)
            states.record_stopped(session, f"Job {session.job_id} may still be running. {gone}")
        elif session.is_live and not session.is_orphaned:  # for which the poll gives the reason
            reason = f"The job is not cancelled yet; Slipway keeps trying. {trouble}"
            states.apply([Change(session, State(session.state), reason)])
    else:
        states.record_stopped(session, reason, end_of_log(session))


def _cancel_if_its_own(session: Session) -> str:
    """Returns the words for the card. It asks anew: the id may have been reused since the poll."""
    scheduler, run = scheduler_of(session), owner_runner(session).run
    job = scheduler.job(run, session.job_id)
    if job and job.is_of(session.pk):
        scheduler.cancel(run, session.job_id)
        return session.stop_reason or "It was cancelled."
    if job is None or job.state == "ended":
        return "It was cancelled. Its job had already gone."
    if job.session_id is None:
        raise CommandError(unproven(session.job_id).reason)
    return (
        f"It was cancelled. Its job had already gone: the id {session.job_id} now belongs to "
        "another job, which was left alone."
    )
