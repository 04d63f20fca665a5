"""Admins search all sessions, read their Plans and cancel them. They reach no file and no job.

An app's owners may search its sessions, and no more.
"""

from typing import cast
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from apps_catalog.access.people import signed_in
from apps_catalog.access.roles import admin_required, author_required, is_admin
from apps_catalog.models import App
from apps_catalog.versions import audit
from portal.accounts.models import User
from portal.core.site import current_site
from portal.sessions import actions, pauses
from portal.sessions.models import Session, State
from portal.sessions.states import storable
from slipway.model.wording import counted

_ROWS_PER_PAGE = 50
_MAX_WORDS = 10


@require_safe
@author_required
def search(request: HttpRequest) -> HttpResponse:
    sessions = Session.objects.without_plans().select_related("user", "usage")
    sessions = sessions.defer("usage__points")
    if not is_admin(user := signed_in(request)):
        sessions = sessions.filter(version__app__in=App.objects.editable_by(user))
    words, state = request.GET.get("q", "").replace("\0", ""), request.GET.get("state", "")
    for word in words.split()[:_MAX_WORDS]:
        sessions = sessions.filter(_mentions(word))
    if state == "live":
        sessions = sessions.live()
    elif state in State.values:
        sessions = sessions.filter(state=state)
    is_by_idleness = request.GET.get("order") == "idle"
    listed = sorted(sessions.live(), key=_idleness, reverse=True) if is_by_idleness else sessions
    paused = pauses.by_cluster()
    clusters = [each for each in current_site().clusters.values() if each.adapter]
    context = {
        "page": Paginator(listed, _ROWS_PER_PAGE).get_page(request.GET.get("page")),
        "is_by_idleness": is_by_idleness,
        "words": words,
        "state": state,
        "states": [("live", "Any live state"), *State.choices],
        "clusters": [(cluster, paused.get(cluster.id)) for cluster in clusters],
    }
    return render(request, "sessions/all.html", context)


def _idleness(session: Session) -> tuple[float, float]:
    usage = getattr(session, "usage", None)
    return (usage.idle_gpu_hours or 0, usage.idle_seconds or 0) if usage else (0, 0)


def _mentions(word: str) -> Q:
    return (
        Q(user__username__icontains=word)
        | Q(title__icontains=word)
        | Q(version__app__slug__icontains=word)
        | Q(cluster__iexact=word)
        | Q(job_id__startswith=word)
        | (Q(id__istartswith=word) if len(word) >= 8 else Q())
    )


@require_safe
@admin_required
def inspect(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = get_object_or_404(Session.objects.select_related("version__app"), pk=session_id)
    audit.record(signed_in(request), "read plan", session.pk, f"A session of {session.user}.")
    context = {"session": session, "plan": session.plan}
    return render(request, "sessions/inspect.html", context)


@require_POST
@admin_required
def cancel(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = get_object_or_404(Session, pk=session_id)
    if session.is_orphaned:
        actions.close_orphaned(session, cast(User, request.user))
        left = f"If job {session.job_id} still runs, cancel it with the scheduler's own command."
        messages.success(request, f"{session.user}'s {session.title} is closed. {left}")
    elif session.is_live:
        actions.cancel(session, cast(User, request.user))
        messages.success(request, f"{session.user}'s {session.title} is being cancelled.")
    else:
        messages.info(request, "That session had already ended.")
    if HtmxDetails(request):
        return HttpResponseClientRedirect(reverse("sessions:all"))
    return redirect("sessions:all")


@require_POST
@admin_required
def cancel_many(request: HttpRequest) -> HttpResponse:
    try:
        chosen = Session.objects.filter(pk__in=request.POST.getlist("sessions"))
    except ValidationError:
        raise Http404("There is no such session.") from None
    live = list(chosen.live().without_plans().select_related("user"))
    for session in live:
        actions.cancel(session, cast(User, request.user))
    if live:
        messages.success(request, f"Cancel was asked for {counted(len(live), 'session')}.")
    else:
        messages.info(request, "Nothing was cancelled: no live session was ticked.")
    url = reverse("sessions:all", query=request.GET)
    return HttpResponseClientRedirect(url) if HtmxDetails(request) else redirect(url)


@require_POST
@admin_required
def pause(request: HttpRequest) -> HttpResponse:
    admin, cluster = cast(User, request.user), request.POST.get("cluster", "")
    if cluster not in current_site().clusters:
        raise Http404("There is no such cluster.")
    if "resume" in request.POST:
        pauses.resume(admin, cluster)
    elif message := storable(request.POST.get("message", "")).strip():
        pauses.pause(admin, cluster, message)
    else:
        messages.error(request, "The cluster was not paused. Say why: users see the message.")
    return redirect("sessions:all")
