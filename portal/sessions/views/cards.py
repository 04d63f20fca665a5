"""The cards. Drawing them reads only the database; what needs more is fetched when it is opened."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event
from django_htmx.middleware import HtmxDetails

from portal.sessions import launching, removing
from portal.sessions.access import TROUBLE
from portal.sessions.models import Report, Session, SessionQuerySet

_CARDS_PER_PAGE = 20


def _own(request: HttpRequest) -> SessionQuerySet:
    return Session.objects.of(request.user).without_plans().select_related("user", "version__app")


def own_session(request: HttpRequest, session_id: UUID) -> Session:
    """Another user's session is not found, by an admin either."""
    return get_object_or_404(_own(request), pk=session_id)


def _show(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    if HtmxDetails(request):
        return render(request, "sessions/cards.html", context)
    reports = Report.objects.for_owner(request.user).count()
    return render(request, "sessions/list.html", {**context, "reports": reports})


@require_safe
@never_cache
def listing(request: HttpRequest) -> HttpResponse:
    live_first = _own(request).order_by(F("ended_at").desc(nulls_first=True), "-created_at")
    page = Paginator(live_first, _CARDS_PER_PAGE).get_page(request.GET.get("page"))
    return _show(request, {"sessions": page, "page": page})


@require_safe
@never_cache
def detail(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    return _show(request, {"sessions": [session], "only": session})


@require_POST
def cancel(request: HttpRequest, session_id: UUID) -> HttpResponse:
    launching.cancel(own_session(request, session_id))
    return _done(request)


@require_POST
def remove(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    try:
        removing.remove(session)
    except TROUBLE as trouble:
        text = f"The session was not removed. {trouble}"
        if HtmxDetails(request):
            return HttpResponse(text, content_type="text/plain", status=409)
        messages.error(request, text)
    if request.headers.get("HX-Current-URL", "").endswith(session.get_absolute_url()):
        return HttpResponseClientRedirect(reverse("sessions:list"))
    return _done(request)


def _done(request: HttpRequest) -> HttpResponse:
    if HtmxDetails(request):
        return trigger_client_event(HttpResponse(status=204), "sessions-changed")
    return redirect("sessions:list")
