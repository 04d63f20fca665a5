"""Adds an hour to the jobs whose users have asked for one."""

from django.db import transaction
from django.db.models import F, Q

from apps_catalog.versions import audit
from portal.clusters.runners import CLUSTER_ERRORS, operator_runner
from portal.clusters.stored import latest_inventory
from portal.sessions import states
from portal.sessions.access import cluster_named, owner_runner, scheduler_of
from portal.sessions.models import Session
from portal.sessions.worker.outcomes import change_for
from slipway.model.command import CommandError, NoAnswer
from slipway.runners.base import Runner
from slipway.schedulers.base import JobStatus
from slipway.schedulers.session_rules import more_time

_HOUR = 3600
# It stays on the card if the worker dies.
_IN_DOUBT = "The scheduler has not confirmed the added hour. The time left shows whether it came."


def due_to_extend() -> Q:
    return Q(hour_wanted=True)


def add_hours(cluster: str) -> None:
    """An hour counts against the cap before it is asked for, so no fault can add it twice."""
    wanting = Session.objects.filter(due_to_extend(), cluster=cluster)
    while session := wanting.without_plans().select_related("user").first():
        row = Session.objects.filter(pk=session.pk)
        claimed = {
            "hour_wanted": False,
            "added_hours": F("added_hours") + 1,
            "time_note": _IN_DOUBT,
        }
        if not wanting.filter(pk=session.pk, added_hours=session.added_hours).update(**claimed):
            continue
        try:
            _add_hour(session)
        except NoAnswer as trouble:
            note = f"The scheduler did not say whether it added the hour. {trouble}"
            _record(session, note, "asked for an hour, with no answer")
            row.update(time_note=states.storable(note))
        except CLUSTER_ERRORS as trouble:
            note = states.storable(f"No time was added. {trouble}")
            row.update(time_note=note, added_hours=F("added_hours") - 1)


def _add_hour(session: Session) -> None:
    if not session.may_add_an_hour:
        raise CommandError("The session can have no more.")
    cluster, scheduler = cluster_named(session.cluster), scheduler_of(session)
    operator = more_time(cluster).operator
    runner = owner_runner(session) if scheduler.is_local else operator_runner(cluster, operator)
    job = _running_job(session, runner)
    _check_reservations(session)
    _audit(session, "asked for an hour")  # first, since the hour may outlive this worker
    scheduler.extend(runner.run, job, _HOUR)
    Session.objects.filter(pk=session.pk, added_hours=session.added_hours + 1).update(time_note="")
    _record(session, "An hour was added.", "added an hour")
    try:
        states.apply([change_for(session, _running_job(session, runner))])
    except CLUSTER_ERRORS:
        return  # the next poll brings the new time limit


def _running_job(session: Session, runner: Runner) -> JobStatus:
    """An operator can change anyone's job, so it asks itself whose this one is."""
    try:
        job = scheduler_of(session).job(runner.run, session.job_id)
    except NoAnswer as trouble:  # nothing was changed, so there is no doubt
        raise CommandError(str(trouble)) from None
    if not (job and job.is_of(session.pk) and job.owner in (None, session.unix_name)):
        raise CommandError(f"The scheduler does not show job {session.job_id} as this session's.")
    if job.state != "running":
        raise CommandError(f"Job {session.job_id} is not running.")
    return job


def _check_reservations(session: Session) -> None:
    """Slurm lets an operator extend a job into one."""
    inventory, end = latest_inventory(session.cluster), session.expires_at
    if not (inventory and end):
        return
    for each in inventory.reservations:
        is_in_the_way = each.start - _HOUR < end.timestamp() < each.start + 60
        if is_in_the_way and not set(each.nodes).isdisjoint(session.hosts):
            what = "Maintenance" if each.maintenance else "A reservation"
            raise CommandError(f"{what} starts on its nodes less than an hour after its end.")


@transaction.atomic
def _record(session: Session, event: str, action: str) -> None:
    session.events.create(state=session.state, text=states.storable(event))
    _audit(session, action)


def _audit(session: Session, action: str) -> None:
    audit.record(session.user, action, session.pk, f"Job {session.job_id} on {session.cluster}.")
