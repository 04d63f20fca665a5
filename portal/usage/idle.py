"""Warns of idle sessions and ends them, where a cluster's file has a rule for that."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from apps_catalog.versions import audit
from portal.accounts.models import MailKind
from portal.core.site import current_site
from portal.sessions import mails, states
from portal.sessions.models import Session, SessionQuerySet, State
from portal.usage.models import Usage
from slipway.model.wording import duration_in_words
from slipway.schedulers.session_rules import IdleRule, idle_rules

_READ_WITHIN = timedelta(seconds=15)
# Thousands of sessions may be idle, and each pass judges them all.
_JUDGED_BY = (
    *("state", "hosts", "port", "is_batch_job", "started_at", "ready_at", "input_at"),
    *("usage__run_started_at", "usage__sampled_at", "usage__worked_at", "usage__direct_at"),
    *("usage__sees_connections", "usage__gpus", "usage__requested_gpus"),
    *("usage__idle_warned_at", "usage__idle_ends_at"),
)


def seconds_between_passes() -> float:
    """A hundredth of the shortest rule is exact enough, and a pass over thousands is slow."""
    rules = (rule for cluster in current_site().clusters.values() for rule in idle_rules(cluster))
    return min(60, 0.6 * min((rule.warn_minutes or 100 for rule in rules), default=100))


def apply_rules() -> None:
    now = timezone.now()
    warned = Usage.objects.filter(idle_ends_at__isnull=False, session__state=State.RUNNING)
    ruled = []
    for cluster in current_site().clusters.values():
        rules = idle_rules(cluster)
        if soonest := min(filter(None, (rule.warn_minutes for rule in rules)), default=None):
            ruled.append(cluster.id)
            since = now - timedelta(minutes=soonest)
            quiet = _running().filter(cluster=cluster.id, usage__worked_at__lt=since)
            for session in quiet.exclude(input_at__gt=since).annotate(app=F("version__app__slug")):
                _apply(session, session.app, rules, now)  # type: ignore[attr-defined]
    if (stale := warned.exclude(session__cluster__in=ruled)).exists():
        _take_back(stale)


def take_back_warnings() -> None:
    """Those sessions are warned anew, with the rule's whole time to answer."""
    _take_back(Usage.objects.filter(idle_ends_at__isnull=False))


def _take_back(warned: QuerySet[Usage]) -> None:
    warned.update(idle_warned_at=None, idle_ends_at=None)


def _running() -> SessionQuerySet:
    running = Session.objects.filter(state=State.RUNNING, stop_wanted=False, is_batch_job=False)
    return running.select_related("usage").only(*_JUDGED_BY).order_by()


def _apply(session: Session, app: str, rules: tuple[IdleRule, ...], now: datetime) -> None:
    """Each step rests on a sample that was taken after its time had come."""
    if not (usage := Usage.of(session)) or not (usage.idle_since and usage.sampled_at):
        return
    has_gpu = bool(usage.requested_gpus or usage.gpus)
    rule = next((x for x in rules if x.covers(app, has_gpu=has_gpu)), None)
    row = Usage.objects.filter(pk=usage.pk)
    if not (rule and rule.warn_minutes) or (usage.idle_ends_at and not rule.end_minutes):
        if usage.idle_warned_at:  # under a rule that has since been changed
            _take_back(row)
        return
    due = usage.idle_since + timedelta(minutes=rule.warn_minutes)
    if usage.is_warned_of_idling:
        if not rule.end_minutes:
            return
        if not usage.idle_ends_at:  # the rule has become stricter, so it is warned anew
            _take_back(row)
            return
        due = max(usage.idle_ends_at, usage.idle_since + timedelta(minutes=rule.end_minutes))
    if now < due:
        return
    if usage.sampled_at < due:
        row.update(watched_until=now + _READ_WITHIN)
    elif usage.is_warned_of_idling:
        _end(session)
    else:
        _warn(usage, rule, now)


@transaction.atomic
def _warn(usage: Usage, rule: IdleRule, now: datetime) -> None:
    """However late the warning is, its user has the rule's whole time to answer it."""
    grace = timedelta(minutes=(rule.end_minutes or 0) - (rule.warn_minutes or 0))
    ends_at = now + grace if rule.end_minutes else None
    unwarned = Usage.objects.filter(pk=usage.pk, idle_warned_at=usage.idle_warned_at)
    if not unwarned.update(idle_warned_at=now, idle_ends_at=ends_at):
        return
    session, more = usage.session, "Cancel it if you no longer need it."
    if ends_at:
        more = f"It ends in {_in_words(grace.total_seconds())} unless you use it or choose Keep it."
    news = f"has been idle for {_in_words(usage.idle_seconds or 0)}"
    session.events.create(state=session.state, text=f"It {news}. {more}")
    mails.about(session, MailKind.IDLE, now.isoformat(), news, more)


@transaction.atomic
def _end(seen: Session) -> None:
    """It looks again under the row's lock, so a click on Keep it either wins or comes too late."""
    session = _running().select_for_update(of=["self"]).filter(pk=seen.pk).first()
    if not (session and (usage := Usage.of(session)) and usage.is_warned_of_idling):
        return
    news = f"was ended after {_in_words(usage.idle_seconds or 0)} idle"
    states.ask_to_stop(session, reason=f"It {news}, under this cluster's rule for idle sessions.")
    audit.record("idle rule", "end idle session", session.pk, f"A session of {session.user}.")
    mails.about(session, MailKind.IDLE, "ended", news, "The files that it saved are kept.")


def _in_words(seconds: float) -> str:
    return duration_in_words(round(seconds / 60) * 60 or round(seconds))
