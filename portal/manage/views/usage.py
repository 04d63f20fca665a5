"""What sessions asked for and used. Admins see every app's, and owners their own apps'."""

from datetime import date, timedelta
from operator import attrgetter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from apps_catalog.access.people import signed_in
from apps_catalog.access.roles import author_required, is_admin
from apps_catalog.models import App
from portal.usage.report import KEYS, Summary, summarise

_PERIODS = {"30": "Last 30 days", "365": "Last 365 days", "all": "All time"}
_BARS = 12
_ROWS = 500


@require_safe
@author_required
def page(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    by = [key for key in KEYS if key in request.GET.getlist("by")] or ["app"]
    period = request.GET.get("days", "")
    period = period if period in _PERIODS else "365"
    apps = None if is_admin(user) else App.objects.editable_by(user)
    summary = summarise(by, _first_day(period), apps)
    if "csv" in request.GET:
        headers = {"Content-Disposition": 'attachment; filename="usage.csv"'}
        return HttpResponse(summary.as_csv(), "text/csv; charset=utf-8", headers=headers)
    context = {
        "summary": summary,
        "rows": summary.rows[:_ROWS],
        "keys": KEYS,
        "period": period,
        "periods": _PERIODS.items(),
        "charts": {
            "Core-hours": _bars(summary, "core_hours"),
            "GPU-hours": _bars(summary, "gpu_hours"),
        },
    }
    return render(request, "manage/usage.html", context)


def _first_day(period: str) -> date | None:
    return None if period == "all" else timezone.localdate() - timedelta(days=int(period) - 1)


def _bars(summary: Summary, figure: str) -> list[dict[str, object]]:
    """The latest months, or else the largest rows. Widths are in percent."""
    hours = attrgetter(f"{figure}_asked", f"{figure}_used", f"{figure}_unmeasured")
    rows: list[tuple[tuple[str, ...], float, float | None, float]] = [
        (names, *hours(figures)) for names, figures in summary.rows
    ]
    if list(summary.by) == ["month"]:
        rows = rows[-_BARS:]
    else:
        rows = sorted((x for x in rows if x[1] or x[2]), key=lambda row: -row[1])[:_BARS]
    if not (top := max((max(asked, used or 0) for _, asked, used, _ in rows), default=0)):
        return []
    return [
        {
            "name": ", ".join(name or "none" for name in names),
            "measured": asked - unmeasured,
            "used": used,
            "asked_width": 100 * asked / top,
            "measured_width": 100 * (asked - unmeasured) / top,
            "used_width": 100 * (used or 0) / top,
        }
        for names, asked, used, unmeasured in rows
    ]
