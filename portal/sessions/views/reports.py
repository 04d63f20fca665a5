"""A user sends the Plan and log of a failed session to the app's owners, who read it here."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps_catalog.roles import author_required
from portal.sessions.access import log_text
from portal.sessions.models import Report, ReportQuerySet, Session, State
from portal.sessions.states import storable
from portal.sessions.views.cards import own_session
from slipway.limits import KB
from slipway.masking import masker

_LOG_BYTES = 64 * KB
_REPORTS_PER_PAGE = 50


def _report_of(session: Session, message: str) -> Report:
    mask = masker(session.plan.form)
    return Report(
        id=session.pk,
        sender=session.user,
        version=session.version,
        message=storable(message).strip(),
        reason=session.reason,
        log=mask(log_text(session, _LOG_BYTES)),
        stored_plan=session.plan.masked().dumps(),
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def send(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """The user first sees all that the owners will. Sending again replaces the report."""
    session = own_session(request, session_id)
    if session.state != State.FAILED:
        raise Http404("Only a session that has failed can be reported.")
    report = _report_of(session, request.POST.get("message", ""))
    if request.method != "POST":
        return render(request, "sessions/send_report.html", {"session": session, "report": report})
    report.save()
    messages.success(request, f"The owners of {session.version.app} have your report.")
    return redirect("sessions:list")


def _received(request: HttpRequest) -> ReportQuerySet:
    return Report.objects.for_owner(request.user).select_related("sender", "version__app")


@require_safe
@author_required
def listing(request: HttpRequest) -> HttpResponse:
    reports = _received(request).defer("stored_plan", "log")
    page = Paginator(reports, _REPORTS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "sessions/reports.html", {"page": page})


@require_safe
@author_required
def detail(request: HttpRequest, session_id: UUID) -> HttpResponse:
    report = get_object_or_404(_received(request), pk=session_id)
    return render(request, "sessions/report.html", {"report": report})


@require_POST
@author_required
def close(request: HttpRequest, session_id: UUID) -> HttpResponse:
    get_object_or_404(_received(request), pk=session_id).delete()
    return redirect("sessions:reports")
