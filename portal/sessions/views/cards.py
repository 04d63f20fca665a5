"""The cards. Drawing them reads only the database; what needs more is fetched when it is opened."""

from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, OuterRef, Q, Subquery
from django.dispatch import Signal
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event
from django_htmx.middleware import HtmxDetails

from apps_catalog.access.people import signed_in
from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions import actions
from portal.sessions.access import owner_runner
from portal.sessions.models import Report, Session, SessionQuerySet
from portal.sessions.worker.remove import delete_folder, remove_session

_CARDS_PER_PAGE = 20

cards_shown = Signal()  # with `sessions`


def _own(request: HttpRequest) -> SessionQuerySet:
    follow_ons = Session.objects.following(OuterRef("pk"))
    return (
        Session.objects.of(signed_in(request))
        .without_plans()
        .select_related("user", "usage", "version__app")
        .annotate(follow_on_id=Subquery(follow_ons.values("pk")[:1]))
    )


def own_session(request: HttpRequest, session_id: UUID, **conditions: str) -> Session:
    """Another user's session is not found, by an admin either."""
    return get_object_or_404(_own(request), pk=session_id, **conditions)


def own_folder(request: HttpRequest, session_id: UUID) -> Session:
    """The files that a removed session left can still be fetched, and deleted."""
    sessions = Session.objects.of(signed_in(request)) | Session.objects.left_by(signed_in(request))
    return get_object_or_404(sessions.without_plans().select_related("user"), pk=session_id)


def _show(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    cards_shown.send(Session, sessions=context["sessions"])
    if HtmxDetails(request):
        return render(request, "sessions/cards.html", context)
    reports = Report.objects.for_owner(signed_in(request)).count()
    return render(request, "sessions/list.html", {**context, "reports": reports})


@require_safe
@never_cache
def listing(request: HttpRequest) -> HttpResponse:
    """Each page is newest first. The first has the newest launch and the live sessions."""
    own = _own(request)
    is_newest = Q(pk=Subquery(own.order_by("-created_at").values("pk")[:1]))
    pressing_first = own.alias(is_newest=is_newest).order_by(
        "-is_newest", F("ended_at").desc(nulls_first=True), "-created_at"
    )
    page = Paginator(pressing_first, _CARDS_PER_PAGE).get_page(request.GET.get("page"))
    leftovers = Session.objects.left_by(signed_in(request))
    context = {
        "sessions": sorted(page, key=lambda each: each.created_at, reverse=True),
        "page": page,
        "leftovers": leftovers.values("id", "title", "created_at"),
    }
    return _show(request, context)


@require_safe
@never_cache
def detail(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    return _show(request, {"sessions": [session], "only": session})


@require_POST
def cancel(request: HttpRequest, session_id: UUID) -> HttpResponse:
    actions.cancel(own_session(request, session_id))
    return changed(request)


def changed(request: HttpRequest) -> HttpResponse:
    """The answer to a button on a card."""
    if HtmxDetails(request):
        return trigger_client_event(HttpResponse(status=204), "sessions-changed")
    return redirect("sessions:list")


@require_POST
def remove(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """The card, or with `rest` the files that it left. `rest` is the amount that the user saw."""
    session = own_folder(request, session_id)
    is_for_rest = session.removed and "rest" in request.POST
    try:
        url = _delete_the_rest(request, session) if is_for_rest else _remove(request, session)
    except CLUSTER_ERRORS as trouble:
        what = "Not all files were deleted." if is_for_rest else "The session was not removed."
        if HtmxDetails(request):
            return HttpResponse(f"{what} {trouble}", content_type="text/plain", status=409)
        messages.error(request, f"{what} {trouble}")
        url = reverse("sessions:list")
    return HttpResponseClientRedirect(url) if HtmxDetails(request) else redirect(url)


def _remove(request: HttpRequest, session: Session) -> str:
    context = {"session": session, "left": remove_session(session)}
    messages.success(request, render_to_string("sessions/removed.html", context))
    page = QueryDict(urlsplit(HtmxDetails(request).current_url or "").query).get("page")
    return reverse("sessions:list", query={"page": page} if page else None)


def _delete_the_rest(request: HttpRequest, session: Session) -> str:
    usage = owner_runner(session).usage(session.folder)
    if usage and usage.is_whole and request.POST["rest"] != f"{usage.files} {usage.size}":
        messages.warning(request, "Nothing was deleted: the files have changed since you looked.")
        return reverse("sessions:files", args=[session.pk])
    delete_folder(session)
    messages.success(request, f"{session.folder} is deleted.")
    return reverse("sessions:list")
