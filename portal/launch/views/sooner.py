"""What would start sooner: for a form once typing has paused, and for a job that waits."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

import msgspec
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe
from redis import RedisError

from portal.clusters.inventories import verdict_on_waiting
from portal.core import sealed
from portal.core.threads import thread_for
from portal.launch import rate_limit
from portal.launch.chosen_app import ChosenApp
from portal.launch.fingerprint import fingerprint
from portal.launch.posted import Posted
from portal.launch.prefill import signed_suggestion
from portal.launch.views.app_view import app_view
from portal.sessions import pauses
from portal.sessions.access import secrets_of
from portal.sessions.actions import why_no_switch
from portal.sessions.models import Session
from portal.sessions.views.cards import own_session
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.request import Verdict
from slipway.planning.suggestions import Suggestion, can_be_sooner, suggest
from slipway.planning.suggestions.changes import FieldChange

_SEARCHES_AT_ONCE = 2  # in one process, so that previews always find a thread and the CPU
_BUSY = Diagnostic("busy", "note", "Other searches are under way.", "Try again in a moment.")
_CACHE_SECONDS = 60
_UNTIL_READ_AGAIN = timedelta(seconds=30)


@require_POST
@sensitive_post_parameters()
@app_view
def on_form(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    chosen = replace(chosen, waits=False)
    posted = Posted.read(request, chosen)
    has_obstacle = chosen.version.app.retired or (
        chosen.replaces and why_no_switch(chosen.replaces)
    )
    found = [] if has_obstacle else _search(chosen, posted.values, posted.session_id)
    return render(request, "plan/suggestions.html", {"suggestions": list(map(_shown, found))})


@require_safe
@never_cache
def on_card(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    context: dict[str, Any] = {"session": session}
    is_judged = session.is_waiting and session.job_id
    verdict = verdict_on_waiting(session.user, session.plan, session.job_id) if is_judged else None
    # Just after a launch, the cluster and the user's limits are being read again.
    is_new = timezone.now() - session.created_at < _UNTIL_READ_AGAIN
    context["is_unfinished"] = is_new and bool(verdict and verdict.unchecked)
    if verdict and can_be_sooner(verdict):
        context["verdict"] = verdict
        try:
            context["suggestions"] = [] if why_no_switch(session) else _switches(session, verdict)
        except rate_limit.TooFast:
            context["is_unfinished"] = True
        except (Http404, Refused):
            pass  # its user can no longer launch the app
    return render(request, "launch/waiting.html", context)


def _switches(session: Session, verdict: Verdict) -> list[dict[str, Any]]:
    """Searched once for each picture of the cluster, however many pages show the card."""
    key = f"sealed-switches:{session.pk}"
    with suppress(RedisError):
        kept = sealed.opened(key, cache.get(key), tuple[str, list[dict[str, Any]]])
        if kept and kept[0] == fingerprint(verdict):
            return kept[1]
    chosen, secrets = _app_of(session), secrets_of(session)
    values = {**session.values, **(secrets.passwords if secrets else {})}
    # An app that has changed since may ask for something else, even for another account.
    is_same_job = chosen.plan(values, str(session.pk)).request == session.plan.request
    shown = []
    for each in _search(chosen, values, str(session.pk), verdict) if is_same_job else ():
        query = {"switch": session.pk, "suggestion": signed_suggestion(session, each.values)}
        shown.append(_shown(each) | {"url": chosen.url(query=query)})
    with suppress(RedisError):
        cache.set(key, sealed.seal(key, (fingerprint(verdict), shown)), _CACHE_SECONDS)
    return shown


def _app_of(session: Session) -> ChosenApp:
    """The one that Relaunch would open."""
    user, version = session.user, session.version
    if version.is_published:
        chosen = ChosenApp.named(user, version.app.slug, session.sub_app)
    else:
        chosen = ChosenApp.in_version(user, version.app.slug, str(version.pk), session.sub_app)
        chosen.refuse_if_retired()
    return replace(chosen, replaces=session)


def _search(
    chosen: ChosenApp, values: Mapping[str, str], session_id: str, to_beat: Verdict | None = None
) -> list[Suggestion]:
    """Raises `TooFast`."""
    rate_limit.count(chosen.user, "suggestions")
    with (
        thread_for(_search, str(chosen.user.pk), 1) as is_users_turn,
        thread_for(_search, "", _SEARCHES_AT_ONCE) as has_room,
    ):
        if not (is_users_turn and has_room):
            raise rate_limit.TooFast(_BUSY)
        return suggest(
            chosen.app,
            values,
            chosen.surroundings,
            session_id=session_id,
            held=chosen.replaces is not None,
            to_beat=to_beat,
            closed=pauses.by_cluster(),
        )


def moves_of(changes: Iterable[FieldChange]) -> str:
    """What a button carries for the page's script: each field, its value and its notice."""
    moves = [[x.name, x.value, f"Changed from {x.old} to {x.new}."] for x in changes if x.is_direct]
    return msgspec.json.encode(moves).decode()


def _shown(suggestion: Suggestion) -> dict[str, Any]:
    """Plain values only, so that they can be cached."""
    verdict, changes = suggestion.verdict, suggestion.changes
    return {
        "title": suggestion.title,
        "gain": suggestion.gain.name.lower(),
        "waits": bool(verdict.wait),
        "starts_at": verdict.starts_at and verdict.starts_at + 59,  # up to a whole minute
        "unchecked": list(verdict.unchecked),
        "changes": [[each.label, each.old, each.new] for each in changes if each.label],
        "moves": moves_of(changes),
    }
