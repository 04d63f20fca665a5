"""The states of a session: which may follow which, and `apply`, through which every change goes.

Each write holds only if the session is still as its writer saw it, so workers need no other lock.
"""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypedDict

from django.db import transaction
from django.utils import timezone

from portal.clusters.inventories import note_changes
from portal.sessions import mails
from portal.sessions.models import ENDED, Session, SessionEvent, State

logger = logging.getLogger(__name__)
_MAX_REASON = 4000
_MAX_JOB_ID = 255
_MOVED = {"state", "reason", "expected_start", "ended_at"}  # what any change may write

# The states that may follow each state. A requeue or a suspension takes a job back a step or two.
TRANSITIONS: Mapping[str, set[State]] = {
    State.SUBMITTING: {State.QUEUED, *ENDED},
    State.QUEUED: {State.HELD, State.STARTING, State.UNKNOWN, *ENDED},
    State.HELD: {State.QUEUED, State.STARTING, State.UNKNOWN, *ENDED},
    State.STARTING: {State.QUEUED, State.HELD, State.RUNNING, State.UNKNOWN, *ENDED},
    State.RUNNING: {State.QUEUED, State.HELD, State.STARTING, State.UNKNOWN, *ENDED},
    State.UNKNOWN: {State.QUEUED, State.HELD, State.STARTING, State.RUNNING, *ENDED},
    State.COMPLETED: set(),
    State.FAILED: set(),
    State.CANCELLED: set(),
}


class Facts(TypedDict, total=False):
    """The fields of a `Session` that may change along with its state."""

    job_id: str
    job_run: str
    hosts: list[str]
    resources: str
    given: Mapping[str, int | None]
    connection: Mapping[str, str | int | None]
    address: str
    port: int | None
    is_batch_job: bool
    connect_problem: str
    notice: str
    ending: str
    end_of_log: str
    stop_wanted: bool
    stop_reason: str
    cancelled_by: str
    expected_start: datetime | None
    started_at: datetime | None
    ready_at: datetime | None
    expires_at: datetime | None


@dataclass(frozen=True)
class Change:
    """A new state or new facts. It is dropped if the session has moved on since it was read."""

    session: Session
    state: State
    reason: str = ""
    facts: Facts = field(default_factory=Facts)
    event: str = ""  # is written to the history in place of the reason, even if the state stays

    @classmethod
    def of_facts(cls, session: Session, facts: Facts, event: str = "") -> "Change":
        """The state and its reason stay."""
        return cls(session, State(session.state), session.reason, facts, event)

    @property
    def is_news(self) -> bool:
        known = {"state": self.state, "reason": storable(self.reason), **self.facts}
        return any(getattr(self.session, name) != value for name, value in known.items())


def apply(changes: Iterable[Change]) -> int:
    """Returns how many took effect. Thousands of changes take a few queries."""
    news = {each.session.pk: each for each in changes if each.is_news and _is_allowed(each)}
    if not news:
        return 0
    with transaction.atomic(savepoint=False):
        locked = Session.objects.without_plans().select_for_update().filter(pk__in=news)
        rows = [
            row
            for row in locked.order_by("pk")
            if _progress(row) == _progress(news[row.pk].session)
        ]
        events = [event for row in rows if (event := _move(row, news[row.pk]))]
        _write(rows, _MOVED.union(*(news[row.pk].facts for row in rows)))
        SessionEvent.objects.bulk_create(events)
        mails.tell_of_new_states(event.session for event in events)
    # A job that has only become ready uses what it used before, so no reading is out of date.
    moved = {event.session_id for event in events if event.state != State.RUNNING}
    note_changes((row.user_id, row.cluster) for row in rows if row.pk in moved and row.job_id)
    for event in events:
        logger.info("Session is %s", event.state, extra={"session_id": str(event.session_id)})
    return len(rows)


def claim_next(cluster: str) -> Session | None:
    """The session that has waited longest for a worker. Each is given out only once."""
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
    """A session that was given up gets its job's id too, so that the job can be cancelled."""
    row, job_id = _locked(session), storable_id(job_id)
    if row.job_id:
        return
    if row.state == State.SUBMITTING:
        apply([Change(row, State.QUEUED, "", {"job_id": job_id}, f"Submitted as job {job_id}.")])
    else:
        late = f"Job {job_id} turned up late, and is being cancelled."
        apply([Change.of_facts(row, {"job_id": job_id}, late)])
    logger.info("Session has job %s", job_id, extra={"session_id": str(session.pk)})


def refuse(session: Session, reason: str) -> None:
    """Fails a session that is known to have no job."""
    apply([Change(session, State.FAILED, reason, {"stop_wanted": False})])


@transaction.atomic
def ask_to_stop(session: Session, admin: str = "", reason: str = "") -> None:
    """`admin` names who asks, if not the session's user. An idle rule gives a `reason`."""
    row = _locked(session)
    if not row.is_live or row.stop_wanted:
        return
    asked = f"Cancel was asked for by {admin}, an admin." if admin else "Cancel was asked for."
    row.events.create(state=row.state, text=reason or asked)
    if row.attempted_at:
        facts = Facts(stop_wanted=True, stop_reason=reason, cancelled_by=admin)
        apply([Change.of_facts(row, facts)])
    else:
        early = "It was cancelled before it was submitted."
        apply([Change(row, State.CANCELLED, early, {"cancelled_by": admin})])


@transaction.atomic
def record_stopped(session: Session, reason: str, end_of_log: str = "") -> None:
    row = _locked(session)
    facts = Facts(stop_wanted=False, end_of_log=row.end_of_log or end_of_log)
    if row.is_live:
        apply([Change(row, State.CANCELLED, reason, facts)])
    else:
        apply([Change.of_facts(row, facts)])


def storable(text: str) -> str:
    """PostgreSQL cannot store a NUL, and a scheduler or a job may print anything."""
    return text[:_MAX_REASON].replace("\0", "").encode(errors="replace").decode()


def storable_id(job_id: str) -> str:
    return storable(job_id)[:_MAX_JOB_ID]


def _locked(session: Session) -> Session:
    return Session.objects.without_plans().select_for_update().get(pk=session.pk)


def _is_allowed(change: Change) -> bool:
    """A refusal is logged and not raised, so that one session cannot stop the poll of all."""
    old, new = change.session.state, change.state
    if new == old or new in TRANSITIONS[old]:
        return True
    logger.warning("A %s session cannot be %s", old, new, extra={"session_id": change.session.pk})
    return False


def _progress(session: Session) -> tuple[object, ...]:
    """A change holds only while these fields are as its writer read them."""
    return session.state, session.job_id, session.job_run, session.attempted_at


def _move(row: Session, change: Change) -> SessionEvent | None:
    moved = row.state != change.state
    row.state, row.reason = change.state, storable(change.reason)
    for name, value in change.facts.items():
        setattr(row, name, value)
    if row.state != State.QUEUED:
        row.expected_start = None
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
