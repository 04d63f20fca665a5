"""The parts of a card that are fetched one by one."""

from dataclasses import replace
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions import notes
from portal.sessions.access import end_of_log, owner_runner, secrets_of
from portal.sessions.views.cards import own_session
from slipway.model import session_files


@require_safe
@never_cache
def log(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    context: dict[str, object] = {"session": session, "name": session_files.LOG}
    try:
        if tail := owner_runner(session).tail(
            session.path(session_files.LOG), inside=session.folder
        ):
            context |= {"tail": tail, "text": tail.content.decode(errors="replace")}
    except CLUSTER_ERRORS as trouble:
        context["trouble"] = trouble
    return render(request, "sessions/log.html", context)


@require_safe
@never_cache
def last_lines(request: HttpRequest, session_id: UUID) -> HttpResponse:
    text = end_of_log(own_session(request, session_id))
    return render(request, "sessions/last_lines.html", {"text": text})


@require_safe
@never_cache
def command(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    plan, secrets = session.plan, secrets_of(session)
    if secrets and secrets.command:
        plan = replace(plan, command=secrets.command)
    return render(request, "sessions/command.html", {"plan": plan, "is_masked": not secrets})


@require_safe
@never_cache
def history(request: HttpRequest, session_id: UUID) -> HttpResponse:
    return render(request, "sessions/history.html", {"session": own_session(request, session_id)})


@require_safe
@never_cache
def app_notes(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    return render(request, "sessions/notes.html", {"notes": notes.for_card(session)})
