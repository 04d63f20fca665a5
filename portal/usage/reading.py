"""Brings the samples from sessions' folders to the database, with one call for each owner.

A job's file covers its whole run, so a read that is late or lost costs nothing.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import msgspec
from django.db.models import F, Q
from django.utils import timezone

from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions.access import owner_runner
from portal.sessions.models import LIVE, Session, SessionQuerySet, State
from portal.sessions.worker.owners import by_owner, side_by_side
from portal.usage.models import Usage
from slipway.model import session_files
from slipway.model.diagnostics import Refused
from slipway.model.limits import KB, MB
from slipway.plan import Plan
from slipway.planning.jobscript.samples import MAX_BYTES, Point, Samples, read_samples

_USUALLY_EVERY = timedelta(minutes=5)
_WATCHED_EVERY = timedelta(seconds=10)
_WATCHED_FOR = timedelta(seconds=90)
_FIRST_SAMPLE_AFTER = timedelta(seconds=5)
_FIRST_MINUTE = timedelta(minutes=1)
SOUGHT_FOR = timedelta(days=1)  # later than that, an ended session's file is not sought
_PROXY_WRITES = timedelta(seconds=45)  # at least this often, while it holds a connection
_OWNERS_AT_ONCE = 50  # so that a card that is watched never waits for a long round
_LARGEST_REQUEST = 10**12
_WRITTEN = [
    each.name
    for each in Usage._meta.concrete_fields
    if each.name not in ("session", "watched_until", "idle_warned_at", "idle_ends_at")
]


def read_due(cluster: str) -> None:
    """Those who watch go first. An owner's call reads all of their running sessions."""
    now = timezone.now()
    there = _live_or_recent(now).filter(cluster=cluster)
    owners: dict[int, None] = {}
    for due in (_pressing(now), _routine(now)):
        found = there.filter(due).order_by("usage__read_at").values_list("user", flat=True)
        owners |= dict.fromkeys(found)
    chosen = there.filter(_running() | _just_ended(now), user__in=list(owners)[:_OWNERS_AT_ONCE])
    _read(chosen, now)


def clusters_due() -> list[str]:
    now = timezone.now()
    due = _live_or_recent(now).filter(_pressing(now) | _routine(now))
    return list(due.values_list("cluster", flat=True).distinct())


def note_watched(sessions: Iterable[Session], **_: object) -> None:
    """Someone looks at these sessions. However often they do, this writes about once a minute."""
    now = timezone.now()
    usages = (Usage.of(session) for session in sessions if session.is_live)
    soon = now + _WATCHED_FOR / 3
    if lapsing := [each.pk for each in usages if each and (each.watched_until or now) < soon]:
        Usage.objects.filter(pk__in=lapsing).update(watched_until=now + _WATCHED_FOR)


def read_before_removal(session: Session, **_: object) -> None:
    now = timezone.now()
    _read(Session.objects.filter(_just_ended(now), pk=session.pk), now)


def _live_or_recent(now: datetime) -> SessionQuerySet:
    """Indexes answer this, so the sessions of past years cost nothing."""
    return Session.objects.filter(Q(state__in=LIVE) | Q(ended_at__gt=now - SOUGHT_FOR)).order_by()


def _running() -> Q:
    return Q(state__in=(State.STARTING, State.RUNNING, State.UNKNOWN), started_at__isnull=False)


def _just_ended(now: datetime) -> Q:
    """A short job may end before any poll has seen it start."""
    may_have_run = ~Q(job_id="") & (Q(started_at__isnull=False) | Q(notice=""))
    is_unfinished = Q(usage=None) | Q(usage__is_final=False)
    return Q(ended_at__gt=now - SOUGHT_FOR, removed=False) & may_have_run & is_unfinished


def _not_read_for(time: timedelta, now: datetime) -> Q:
    return Q(usage__read_at__lt=now - time)


def _routine(now: datetime) -> Q:
    return _running() & _not_read_for(_USUALLY_EVERY, now)


def _pressing(now: datetime) -> Q:
    """The first read, those for a card that is watched, and the last."""
    rested = _not_read_for(_WATCHED_EVERY, now)
    first = Q(usage=None, started_at__lt=now - _FIRST_SAMPLE_AFTER)
    of_earlier_run = Q(usage__run_started_at__lt=F("started_at"))
    awaited = Q(started_at__gt=now - _FIRST_MINUTE) & (Q(usage__sampled_at=None) | of_earlier_run)
    live = first | (rested & (awaited | Q(usage__watched_until__gt=now)))
    unread_since_end = Q(usage=None) | Q(usage__read_at__lt=F("ended_at"))
    may_still_write = rested & Q(ended_at__gt=now - _FIRST_MINUTE)
    retry = may_still_write | _not_read_for(_USUALLY_EVERY, now)
    return (_running() & live) | (_just_ended(now) & (unread_since_end | retry))


def _read(chosen: SessionQuerySet, now: datetime) -> None:
    sessions = list(chosen.without_plans().select_related("user", "usage"))
    usages = {session.pk: Usage.of(session) or _afresh(session) for session in sessions}
    for usage in usages.values():
        usage.read_at = now
    # First, so that neither another worker nor a folder that hangs causes a second call.
    _store(usages.values())
    for answers in side_by_side(_fetch, by_owner(sessions)):
        for session, samples in answers:
            usage = usages[session.pk]
            if samples and _is_of_this_run(samples, session):
                _take(usage, samples, now)
            # A scheduler agrees to a cancel before the job has ended.
            has_written_all = bool(samples and samples.is_last) or not session.has_just_ended
            usage.is_final = not session.is_live and has_written_all
        _store(usages[session.pk] for session, _ in answers)


def _fetch(sessions: list[Session]) -> list[tuple[Session, Samples | None]]:
    paths = {session.path(session_files.USAGE): session for session in sessions}
    try:
        files = owner_runner(sessions[0]).read_many(list(paths), MAX_BYTES)
    except CLUSTER_ERRORS:
        return []
    return [
        (session, read_samples(files[path].content) if path in files else None)
        for path, session in paths.items()
    ]


def _is_of_this_run(samples: Samples, session: Session) -> bool:
    """After a requeue, the earlier run's file lies there until the job script starts again."""
    if not (session.notice and session.started_at):
        return True
    is_over = samples.is_last and session.is_live
    return samples.at >= session.started_at.timestamp() - 1 and not is_over


def _afresh(session: Session) -> Usage:
    usage = Usage(session=session, run_started_at=session.started_at)
    stored = Session.objects.filter(pk=session.pk).values_list("stored_plan", flat=True).first()
    with suppress(Refused, msgspec.DecodeError):  # one such Plan must not stop the others
        if request := Plan.loads(bytes(stored or b"")).request:
            usage.requested_cores = _scaled(request.cores)
            usage.requested_memory_bytes = _scaled(request.memory_mb, MB)
            usage.requested_gpus = _scaled(request.gpus)
    return usage


def _scaled(count: int | None, unit: int = 1) -> int | None:
    return min(count, _LARGEST_REQUEST) * unit if count else None


def _take(usage: Usage, samples: Samples, now: datetime) -> None:
    last = samples.points[-1]
    usage.sampled_at = min(now, datetime.fromtimestamp(samples.at, UTC))
    usage.cpu_cores = None if samples.cpu is None else samples.cpu / 100
    usage.peak_cores = None if samples.peak_cpu is None else samples.peak_cpu / 100
    usage.memory_bytes, usage.peak_memory_bytes = samples.memory * KB, samples.peak_memory * KB
    usage.memory_limit_bytes = samples.memory_limit * KB if samples.memory_limit else None
    usage.memory_kills = samples.memory_kills
    usage.gpu_percent, usage.gpus = samples.gpu, samples.gpus
    usage.seconds, usage.core_seconds = last.elapsed / 100, last.cpu_time / 100
    usage.gpu_seconds = last.gpu_time / 100 if samples.gpus else None
    misses_gpus = (usage.requested_gpus or usage.session.given.get("gpus")) and samples.gpu is None
    quiet = timedelta(seconds=min(samples.quiet, last.elapsed) / 100)
    usage.worked_at = None if misses_gpus else usage.sampled_at - quiet
    usage.sees_connections = samples.connections is not None
    if (samples.connections or 0) > _proxied(usage.session, now):
        usage.direct_at = usage.sampled_at
    usage.points = [
        _rates(before, after, samples.gpus)
        for before, after in pairwise([Point(0, 0, 0, 0), *samples.points])
        if after.elapsed - before.elapsed >= 90  # the clock's ticks give no rate for less
    ]


def _proxied(session: Session, now: datetime) -> int:
    """A proxy that has stopped leaves its last count behind."""
    return session.proxied if session.proxied_at and now - session.proxied_at < _PROXY_WRITES else 0


def _rates(before: Point, after: Point, gpus: int) -> list[float]:
    span = after.elapsed - before.elapsed
    cores = (after.cpu_time - before.cpu_time) / span
    percent = 100 * (after.gpu_time - before.gpu_time) / span / max(gpus, 1)
    return [after.elapsed / 100, round(cores, 2), after.memory * KB, min(100, round(percent))]


def _store(usages: Iterable[Usage]) -> None:
    if rows := list(usages):
        Usage.objects.bulk_create(
            rows, 200, update_conflicts=True, update_fields=_WRITTEN, unique_fields=["session"]
        )
