"""Syncs that a worker runs: asked for in Manage or by the API, or due by a source's poll."""

import logging
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from apps_catalog.models import SyncSource
from apps_catalog.transfer.sync import Order, sync
from apps_catalog.transfer.sync.report import SyncReport
from slipway.model.site import Site

logger = logging.getLogger(__name__)
_TAKEN_FOR_DEAD = timedelta(minutes=5)  # a second sync beside a slow one does no harm


def ask(source: SyncSource, who: str, *, replacing: str = "") -> None:
    """One that is under way may have read an older commit, so another follows it."""
    wish = {"wanted_by": who} | ({"replacing": replacing} if replacing else {})
    SyncSource.objects.filter(pk=source.pk).update(**wish)


def due() -> list[SyncSource]:
    now = timezone.now()
    free = SyncSource.objects.filter(Q(started_at=None) | Q(started_at__lt=now - _TAKEN_FOR_DEAD))
    return [each for each in free.defer("report") if each.is_busy or _is_to_be_polled(each)]


def _is_to_be_polled(source: SyncSource) -> bool:
    if not (source.poll_minutes and source.finished_at):
        return bool(source.poll_minutes)
    return timezone.now() - source.finished_at >= timedelta(minutes=source.poll_minutes)


def run_due(site: Site) -> None:
    for source in due():
        row, now = SyncSource.objects.filter(pk=source.pk), timezone.now()
        seen = {key: getattr(source, key) for key in ("started_at", "wanted_by", "replacing")}
        if not row.filter(**seen).update(started_at=now, wanted_by="", replacing=""):
            continue
        try:
            replacing = frozenset(source.replacing.split())
            sync(Order(source.location, source.wanted_by or "poll", replacing=replacing), site)
        except Exception:
            logger.exception("The sync of %s broke off.", source)
            report = SyncReport(
                source.location, False, errors=["It broke off. See the worker's log."]
            )
            row.update(report=report.as_json(), finished_at=timezone.now())
        finally:
            row.filter(started_at=now).update(started_at=None)
