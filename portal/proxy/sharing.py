"""Other ways to a desktop: a view-only link, and a native viewer through SSH."""

import logging
import shlex
import socket
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from portal.core.site import current_site
from portal.proxy.models import ViewLink
from portal.proxy.targets import current_connection
from portal.proxy.views import portal_origin
from portal.sessions.hosts import CannotConnect
from portal.sessions.models import Session
from portal.sessions.views.cards import own_session

logger = logging.getLogger(__name__)


@never_cache
def sharing(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id, template="vnc")
    context: dict[str, object] = {"session": session}
    if link := ViewLink.objects.filter(session=session).first():
        path = reverse("connect:watch", args=[session_id])
        context["link"] = f"{portal_origin(request)}{path}#{link.secret}"
    try:
        context |= _native_viewer(session)
    except CannotConnect as refusal:
        context["problem"] = str(refusal)
    is_fragment = request.headers.get("HX-Request")
    return render(request, f"connect/{'ways' if is_fragment else 'sharing'}.html", context)


@require_POST
def share(request: HttpRequest, session_id: UUID) -> HttpResponse:
    ViewLink.objects.get_or_create(session=own_session(request, session_id, template="vnc"))
    logger.info("A view-only link was made", extra={"session_id": session_id})
    return redirect("connect:sharing", session_id)


@require_POST
def revoke(request: HttpRequest, session_id: UUID) -> HttpResponse:
    ViewLink.objects.filter(session=own_session(request, session_id)).delete()
    logger.info("The view-only link was revoked", extra={"session_id": session_id})
    return redirect("connect:sharing", session_id)


def _portal_host() -> str:
    return settings.SLIPWAY_SSH_HOST or socket.gethostname()


def _native_viewer(session: Session) -> dict[str, object]:
    connection = current_connection(session)
    cluster = current_site().cluster_of_sessions(session.cluster)
    login = (cluster and cluster.section("login").get("host")) or _portal_host()
    port = connection.port
    tunnel = ["ssh", "-N", "-L", f"{port}:{connection.host}:{port}"]
    return {
        "tunnel": shlex.join([*tunnel, f"{session.user.unix_user.name}@{login}"]),
        "port": port,
        "password": connection.values.get("password", ""),
    }
