"""Every change to the state of a session. Each is conditional, so workers need no other lock."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from portal.sessions.models import ENDED, Session, SessionEvent, State

logger = logging.getLogger(__name__)
_MAX_REASON = 4000
_MAX_JOB_ID = 255


@dataclass(frozen=True)
class Change:
    """Dropped if the session has moved on since `session` was read."""

    session: Session
    state: str
    reason: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)  # other fields of the row
    event: str = ""  # for the history in place of the reason, even if the state stays

    @property
    def is_news(self) -> bool:
        known = {"state": self.state, "reason": storable(self.reason), **self.facts}
        return any(getattr(self.session, name) != value for name, value in known.items())


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and a scheduler or a job may print anything."""
    return text[:_MAX_REASON].replace("\0", "").encode(errors="replace").decode()


def storable_id(job_id: str) -> str:
    return storable(job_id)[:_MAX_JOB_ID]


def _stage(session: Session) -> tuple[object, ...]:
    return session.state, session.job_id, session.job_run, session.attempted_at


def apply(changes: Iterable[Change]) -> int:
    """The number that took effect. Rows that change alike are written together."""
    news = {change.session.pk: change for change in changes if change.is_news}
    if not news:
        return 0
    with transaction.atomic():
        locked = Session.objects.without_plans().select_for_update().filter(pk__in=news)
        rows = [row for row in locked.order_by("pk") if _stage(row) == _stage(news[row.pk].session)]
        events = [event for row in rows if (event := _move(row, news[row.pk]))]
        names = {"state", "reason", "ended_at"}.union(*(news[row.pk].facts for row in rows))
        _write(rows, names)
        SessionEvent.objects.bulk_create(events)
    for event in events:
        logger.info("Session is %s", event.state, extra={"session_id": str(event.session_id)})
    return len(rows)


def _move(row: Session, change: Change) -> SessionEvent | None:
    moved = row.state != change.state
    row.state, row.reason = change.state, storable(change.reason)
    for name, value in change.facts.items():
        setattr(row, name, value)
    if row.state in ENDED:
        row.ended_at = row.ended_at or timezone.now()
    if not (moved or change.event):
        return None
    return SessionEvent(session=row, state=row.state, text=change.event or row.reason)


def _write(rows: list[Session], names: set[str]) -> None:
    if not rows:
        return
    # bulk_update spells out a CASE for every row and field, which thousands of rows cannot afford.
    first = {name: getattr(rows[0], name) for name in names}
    alike = {k: v for k, v in first.items() if all(getattr(row, k) == v for row in rows)}
    if alike:
        Session.objects.filter(pk__in=[row.pk for row in rows]).update(**alike)
    if differing := names - alike.keys():
        Session.objects.bulk_update(rows, sorted(differing), batch_size=500)


def claim_next(cluster: str) -> Session | None:
    """The session that has waited longest for a worker. Each is given out once, ever."""
    waiting = Session.objects.filter(cluster=cluster, state=State.SUBMITTING, claimed_at=None)
    while oldest := waiting.order_by("created_at").values_list("pk", flat=True).first():
        if waiting.filter(pk=oldest).update(claimed_at=timezone.now()):
            return Session.objects.select_related("user", "version").get(pk=oldest)
    return None


def record_attempt(session: Session) -> bool:
    """Whether the scheduler may be called now. This is true at most once for a session."""
    now = timezone.now()
    fresh = Session.objects.filter(pk=session.pk, state=State.SUBMITTING, attempted_at=None)
    if recorded := fresh.update(attempted_at=now):
        session.attempted_at = now
    return bool(recorded)


@transaction.atomic
def record_job(session: Session, job_id: str) -> None:
    """In any state: the job of a session that was given up is then cancelled."""
    job_id, jobless = storable_id(job_id), Session.objects.filter(pk=session.pk, job_id="")
    awaited = jobless.filter(state=State.SUBMITTING)
    if awaited.update(job_id=job_id, state=State.QUEUED, reason=""):
        record_event(session, State.QUEUED, f"Submitted as job {job_id}.")
    elif jobless.update(job_id=job_id):
        state = Session.objects.values_list("state", flat=True).get(pk=session.pk)
        record_event(session, state, f"Job {job_id} turned up late, and is being cancelled.")
    else:
        return
    logger.info("Session has job %s", job_id, extra={"session_id": str(session.pk)})


def record_event(session: Session, state: str, text: str) -> None:
    SessionEvent.objects.create(session_id=session.pk, state=state, text=text)


def refuse(session: Session, reason: str) -> None:
    """For a session that is known to have no job."""
    apply([Change(session, State.FAILED, reason, {"stop_wanted": False})])


@transaction.atomic
def ask_to_stop(session: Session, text: str) -> None:
    row = Session.objects.without_plans().select_for_update().get(pk=session.pk)
    if not row.is_live or row.stop_wanted:
        return
    record_event(row, row.state, text)
    if row.attempted_at:
        Session.objects.filter(pk=row.pk).update(stop_wanted=True)
    else:
        apply([Change(row, State.CANCELLED, "It was cancelled before it was submitted.")])


@transaction.atomic
def record_stopped(session: Session, reason: str, end_of_log: str = "") -> None:
    row = Session.objects.without_plans().select_for_update().get(pk=session.pk)
    state, reason = (State.CANCELLED, reason) if row.is_live else (row.state, row.reason)
    facts = {"stop_wanted": False, "end_of_log": row.end_of_log or end_of_log}
    apply([Change(row, state, reason, facts)])
