"""Puts a session's held job in the place of a job that waits: cancel the old, release the new.

Each step is recorded before it is taken, and each asks the scheduler how things stand, so any
worker can go on where another died. The new job is released only once the old one is seen to be
gone, and is removed only while the old one is known to stay.
"""

from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions import states
from portal.sessions.access import ClusterGone, owner_runner, scheduler_of
from portal.sessions.models import LIVE, Session, SessionQuerySet, State, SwitchStep
from portal.sessions.states import Change, storable
from portal.sessions.worker.outcomes import unproven
from slipway.model import session_files
from slipway.model.command import CommandError, NoAnswer
from slipway.schedulers.base import JobStatus

_RETRY_AFTER = timedelta(seconds=5)
_Fate = Literal["waits", "started", "gone"]


def due_to_switch() -> Q:
    """Sessions whose job is submitted, and has yet to take the other's place."""
    rested = Q(switch_tried_at=None) | Q(switch_tried_at__lt=timezone.now() - _RETRY_AFTER)
    return Q(state__in=LIVE, stop_wanted=False) & ~Q(switch_step="") & ~Q(job_id="") & rested


def switch_jobs(cluster: str) -> None:
    # Fixed at the start, so that a step that keeps failing waits for the next task.
    waiting = Session.objects.filter(due_to_switch(), cluster=cluster)
    while new := waiting.without_plans().select_related("user").first():
        new.switch_tried_at = timezone.now()
        if waiting.filter(pk=new.pk).update(switch_tried_at=new.switch_tried_at):
            _go_on(new)


def _go_on(new: Session) -> None:
    try:
        if new.switch_step != SwitchStep.RELEASING:
            _cancel_old(new)
        if new.switch_step == SwitchStep.RELEASING:
            _release(new)
    except CLUSTER_ERRORS as trouble:
        is_untouched = new.switch_step == SwitchStep.SUBMITTED
        is_hopeless = isinstance(trouble, ClusterGone) and new.switch_step != SwitchStep.RELEASING
        if is_hopeless or (is_untouched and _is_overdue(new)):
            _give_up(new, str(trouble))
        else:
            _at_its_step(new).update(switch_note=storable(f"Slipway keeps trying. {trouble}"))


def _cancel_old(new: Session) -> None:
    if not (old := new.replaces):
        return _give_up(new, "The other session is gone.")
    is_first_try = new.switch_step == SwitchStep.SUBMITTED
    fate, refusal = _fate(old), None
    if fate == "waits":
        if is_first_try and (obstacle := _why_not_releasable(new)):
            return _give_up(new, obstacle)
        if not _advance(new, SwitchStep.CANCELLING):
            return None
        try:
            scheduler_of(old).cancel_waiting(owner_runner(old).run, old.job_id)
        except CLUSTER_ERRORS as trouble:
            refusal = trouble
        fate = _fate(old)

    if fate == "gone":
        return _record_replaced(new, old)
    if fate == "started":
        return _give_up(new, f"Job {old.job_id} had started in the meantime.")
    if not refusal:
        return _give_up(new, f"The scheduler left job {old.job_id} alone. It may be starting.")
    # A cancel that timed out, or that a dead worker or another one sent, may still land.
    if isinstance(refusal, NoAnswer) or not (is_first_try or _is_overdue(new)):
        raise refusal
    return _give_up(new, f"Job {old.job_id} could not be cancelled: {refusal}", unless_retried=True)


def _own_job(session: Session) -> JobStatus | None:
    """Raises CommandError where the scheduler's answer settles nothing."""
    job = scheduler_of(session).job(owner_runner(session).run, session.job_id)
    if job and job.session_id is None and job.state != "ended":
        raise CommandError(unproven(session.job_id).reason)
    if not (job and job.is_of(session.pk)):
        return None
    if job.state == "unknown" or job.is_ending:
        raise CommandError(f"Job {job.id} is between two states. {job.reason}")
    return job


def _fate(old: Session) -> _Fate:
    job = _own_job(old)
    if job and job.state != "ended":
        return "started" if job.state == "running" else "waits"
    if job and job.ending == "cancelled":
        return "gone"
    if not job and old.notice:  # it was requeued, so its marker may be that of an earlier run
        return "gone"
    # It may have run to its end while no worker was looking, and its work must not be done twice.
    marker = owner_runner(old).read(old.path(session_files.STARTED), session_files.MARKER_BYTES)
    return "started" if marker else "gone"


def _why_not_releasable(new: Session) -> str | None:
    """Found out before the old job is touched."""
    job = _own_job(new)
    if job is None or job.state == "ended":
        return f"Job {new.job_id} ended before it could take the other's place."
    if job.state == "held" and not job.is_held_by_owner:
        return f"Job {new.job_id} is under a hold that you cannot release. {job.reason}"
    if job.state == "held":  # a site's rules may have dropped the hold
        scheduler_of(new).check_release(owner_runner(new).run, new.job_id)
    return None


def _release(new: Session) -> None:
    job = _own_job(new)
    if job and job.is_held_by_owner:
        scheduler_of(new).release(owner_runner(new).run, new.job_id)
    with transaction.atomic():
        if _advance(new, ""):
            row = Session.objects.without_plans().get(pk=new.pk)
            row.events.create(state=row.state, text="The switch is done.")
            if row.state == State.HELD and job and job.is_held_by_owner:
                states.apply([Change(row, State.QUEUED)])


@transaction.atomic
def _record_replaced(new: Session, old: Session) -> None:
    if not _advance(new, SwitchStep.RELEASING):
        return
    reason = f"You switched to job {new.job_id}, so this one was cancelled."
    states.record_stopped(old, reason)
    # A poll may have seen the cancel first.
    cancelled = Session.objects.without_plans().filter(pk=old.pk, state=State.CANCELLED)
    states.apply(Change(row, State.CANCELLED, reason) for row in cancelled)


@transaction.atomic
def _give_up(new: Session, why: str, *, unless_retried: bool = False) -> None:
    note = storable(f"Not switched: the earlier job stays, and this one is cancelled. {why}")
    mine = _at_its_step(new)
    if unless_retried:
        mine = mine.filter(switch_tried_at=new.switch_tried_at)
    if mine.update(switch_step="", switch_note=note, stop_wanted=True):
        new.events.create(state=new.state, text=note)


def _advance(new: Session, step: str) -> bool:
    """False if its user has cancelled it, or another worker has gone further."""
    if moved := _at_its_step(new).update(switch_step=step, switch_note=""):
        new.switch_step = step
    return bool(moved)


def _at_its_step(new: Session) -> SessionQuerySet:
    return Session.objects.live().filter(pk=new.pk, switch_step=new.switch_step, stop_wanted=False)


def _is_overdue(new: Session) -> bool:
    waited = timezone.now() - (new.attempted_at or new.created_at)
    return waited > timedelta(seconds=settings.SLIPWAY_SEARCH_SECONDS)
