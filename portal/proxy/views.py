"""The portal's side of Connect. Only the session's owner gets in, except by a view-only link."""

from typing import cast
from urllib.parse import urlsplit
from uuid import UUID

from csp.constants import SELF
from csp.decorators import csp_update
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from portal.accounts.models import User
from portal.proxy.app_page import view_file
from portal.proxy.models import Ticket, ViewLink, Visitor
from portal.proxy.server.entrance import DESKTOP_PATH, ENTER_PATH
from portal.proxy.targets import connectable
from portal.sessions.models import Session
from portal.sessions.views.cards import own_session
from portal.usage.models import Usage

_SOCKET_ORIGIN = settings.SLIPWAY_PROXY_ORIGIN.replace("http", "ws", 1)


@never_cache
def open_session(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    if not connectable().filter(id=session_id).exists():
        why = "names no port" if session.is_running else "is not running"
        messages.info(request, f"{session.title} {why}, so there is nothing to open.")
        return redirect(session)
    if session.template == "vnc" and not view_file(session):
        return redirect("connect:desktop", session_id)
    context = {
        "session": session,
        "action": settings.SLIPWAY_PROXY_ORIGIN + ENTER_PATH,
        "ticket": _issue_ticket(request, session).secret,
        "stay": "stay" in request.GET,
    }
    response = render(request, "connect/open.html", context)
    response["Referrer-Policy"] = "strict-origin"  # with same-origin, the post's Origin is "null"
    return response


def desktop(request: HttpRequest, session_id: UUID) -> HttpResponseBase:
    session = own_session(request, session_id, template="vnc")
    return _desktop_page(request, session=session, session_id=session_id)


@require_safe
@never_cache
def warnings(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """For the desktop's page, which asks every few seconds."""
    session = own_session(request, session_id, template="vnc")
    context = {"session": session, "usage": Usage.of(session)}
    return render(request, "connect/warnings.html", context)


def watch(request: HttpRequest, session_id: UUID) -> HttpResponseBase:
    """It tells nothing of the session: the link's secret is after the #, and comes later."""
    return _desktop_page(request, session_id=session_id)


def _desktop_page(request: HttpRequest, **context: object) -> HttpResponseBase:
    @csp_update({"connect-src": [SELF, _SOCKET_ORIGIN]})
    def page(request: HttpRequest) -> HttpResponse:
        return render(request, "connect/desktop.html", context)

    return page(request)


@require_POST
def ticket(request: HttpRequest, session_id: UUID) -> HttpResponse:
    link = None
    if "link" in request.POST:
        links = ViewLink.with_secret(request.POST["link"]).filter(session=session_id)
        if not (link := links.first()):
            text = "This link is incomplete, or it was revoked. Ask its owner for a new one."
            return JsonResponse({"ended": text}, status=404)
    session = link.session if link else own_session(request, session_id, template="vnc")
    if not session.is_live:
        why = "" if link else session.reason
        return JsonResponse({"ended": f"This session has ended. {why}".strip()})
    return JsonResponse(
        {
            "url": _SOCKET_ORIGIN + DESKTOP_PATH,
            "ticket": _issue_ticket(request, session, link).secret,
            "title": f"{session.title} of {session.user}" if link else session.title,
            "seconds_left": session.seconds_left,
            "problem": "" if link else session.connect_problem,
        }
    )


def _issue_ticket(request: HttpRequest, session: Session, link: ViewLink | None = None) -> Ticket:
    Ticket.objects.filter(issued_at__lt=timezone.now() - Ticket.LIFETIME).delete()
    visitor, _ = Visitor.objects.get_or_create(
        sign_in_id=request.session.session_key, user=cast(User, request.user)
    )
    return Ticket.objects.create(
        visitor=visitor, session=session, link=link, origin=portal_origin(request)
    )


def portal_origin(request: HttpRequest) -> str:
    """As this browser sees it, which through `ssh -L` may be another name or port."""
    configured = urlsplit(settings.SLIPWAY_ORIGIN)
    if request.get_host() in (configured.netloc, configured.hostname):
        return settings.SLIPWAY_ORIGIN  # a front server may have hidden its scheme or port
    return f"{request.scheme}://{request.get_host()}"
