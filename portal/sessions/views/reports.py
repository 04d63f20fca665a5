"""A user sends the Plan and log of a failed session to the app's owners, who read it here."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps_catalog.access.people import signed_in
from apps_catalog.access.roles import author_required
from portal.sessions import mails
from portal.sessions.access import log_text
from portal.sessions.models import Report, ReportQuerySet, Session, State
from portal.sessions.states import storable
from portal.sessions.views.cards import own_session
from slipway.model.limits import KB

_LOG_BYTES = 64 * KB
_REPORTS_PER_PAGE = 50


def _report_of(session: Session, message: str) -> Report:
    return Report(
        id=session.pk,
        sender=session.user,
        version=session.version,
        message=storable(message).strip(),
        reason=session.reason,
        log=log_text(session, _LOG_BYTES) or session.end_of_log,
        stored_plan=session.stored_plan,
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def send(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """The user first sees all that the owners will, and the report that this one would replace."""
    session = own_session(request, session_id)
    if session.state != State.FAILED:
        raise Http404("Only a session that has failed can be reported.")
    earlier = Report.objects.filter(pk=session.pk).first()
    report = _report_of(session, request.POST.get("message", earlier.message if earlier else ""))
    # A double click sends the same words again, which loses nothing.
    is_unasked = (
        earlier is not None
        and earlier.message != report.message
        and request.POST.get("replaces") != earlier.sent_at.isoformat()
    )
    if request.method != "POST" or is_unasked:
        context = {"session": session, "report": report, "earlier": earlier}
        return render(request, "sessions/send_report.html", context | {"is_unsent": is_unasked})
    report.save()
    mails.tell_of_report(report)
    messages.success(request, f"The owners of {session.version.app} have your report.")
    return redirect("sessions:list")


def _received(request: HttpRequest) -> ReportQuerySet:
    return Report.objects.for_owner(signed_in(request)).select_related("sender", "version__app")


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
