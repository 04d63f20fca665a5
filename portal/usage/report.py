"""The ledger, summed by app, group, month and the like, for a page and for the command line."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from datetime import date, datetime, time
from io import StringIO
from itertools import chain, product
from statistics import median

from django.db.models import QuerySet
from django.utils import timezone

from apps_catalog.models import App
from portal.usage import ledger
from portal.usage.models import LedgerEntry

# A session counts once in each of its user's groups.
KEYS: Mapping[str, Callable[[LedgerEntry], Sequence[str]]] = {
    "app": lambda entry: [entry.app_name],
    "group": lambda entry: entry.groups or [""],
    "month": lambda entry: [f"{timezone.localtime(entry.launched_at):%Y-%m}"],
    "user": lambda entry: [entry.user_name],
    "account": lambda entry: [entry.account],
    "cluster": lambda entry: [entry.cluster],
}
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Figures:
    """None stands for what no session has a figure for."""

    sessions: int
    users: int
    failures: int
    median_wait_seconds: float | None
    core_hours_asked: float
    core_hours_used: float | None
    gpu_hours_asked: float
    gpu_hours_used: float | None
    measured_sessions: int
    # The part of the hours asked for whose use is not known.
    core_hours_unmeasured: float
    gpu_hours_unmeasured: float


@dataclass(frozen=True)
class Summary:
    by: Sequence[str]
    rows: Sequence[tuple[tuple[str, ...], Figures]]
    total: Figures

    def as_csv(self) -> str:
        """A name that a spreadsheet would run as a formula gets an apostrophe."""
        text = StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*self.by, *(each.name for each in fields(Figures))])
        for names, figures in self.rows:
            safe = [f"'{name}" if name.lstrip().startswith(_FORMULA) else name for name in names]
            writer.writerow([*safe, *astuple(figures)])
        return text.getvalue()


def summarise(
    by: Sequence[str], since: date | None = None, apps: QuerySet[App] | None = None
) -> Summary:
    """`apps` leaves out all other apps' sessions."""
    stored, others = LedgerEntry.objects.all(), ledger.unentered()
    if since:
        start = timezone.make_aware(datetime.combine(since, time.min))
        stored, others = stored.filter(launched_at__gte=start), others.filter(created_at__gte=start)
    if apps is not None:
        stored, others = stored.filter(app__in=apps), others.filter(version__app__in=apps)
    # In this order, so that one which a worker enters meanwhile is not missed.
    both = chain(ledger.entries_for(others.iterator()), stored.iterator())
    entries = {entry.pk: entry for entry in both}.values()
    rows = defaultdict(list)
    for entry in entries:
        for names in product(*(KEYS[key](entry) for key in by)):
            rows[names].append(entry)
    return Summary(by, [(names, _sum(rows[names])) for names in sorted(rows)], _sum(list(entries)))


def _sum(entries: list[LedgerEntry]) -> Figures:
    waits = [each.wait_seconds for each in entries if each.wait_seconds is not None]
    no_cpu = (each.core_seconds_asked for each in entries if each.core_seconds_used is None)
    no_gpu = (each.gpu_seconds_asked for each in entries if each.gpu_seconds_used is None)
    return Figures(
        sessions=len(entries),
        users=len({each.user_name for each in entries}),
        failures=sum(each.has_failed for each in entries),
        median_wait_seconds=round(median(waits)) if waits else None,
        core_hours_asked=_hours(each.core_seconds_asked for each in entries) or 0.0,
        core_hours_used=_hours(each.core_seconds_used for each in entries),
        gpu_hours_asked=_hours(each.gpu_seconds_asked for each in entries) or 0.0,
        gpu_hours_used=_hours(each.gpu_seconds_used for each in entries),
        measured_sessions=sum(each.core_seconds_used is not None for each in entries),
        core_hours_unmeasured=_hours(no_cpu) or 0.0,
        gpu_hours_unmeasured=_hours(no_gpu) or 0.0,
    )


def _hours(seconds: Iterable[float | None]) -> float | None:
    known = [each for each in seconds if each is not None]
    return round(sum(known) / 3600, 4) if known else None
