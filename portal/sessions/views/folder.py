"""The files of a session's folder, read with its owner's rights and never from outside it."""

import posixpath
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from portal.sessions.access import TROUBLE, owner_runner
from portal.sessions.views.cards import own_session

_MAX_ENTRIES = 2000


@require_safe
@never_cache
def listing(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    path = request.GET.get("path", "").strip("/")
    context: dict[str, object] = {
        "session": session,
        "prefix": f"{path}/" if path else "",
        "parent": posixpath.dirname(path),
        "limit": _MAX_ENTRIES,
    }
    try:
        context["entries"] = owner_runner(session).list(
            session.path(path), _MAX_ENTRIES, inside=session.folder
        )
    except TROUBLE as trouble:
        return render(request, "sessions/files.html", context | {"trouble": trouble}, status=404)
    return render(request, "sessions/files.html", context)


@require_safe
@never_cache
def download(request: HttpRequest, session_id: UUID) -> HttpResponseBase:
    session = own_session(request, session_id)
    path, runner = session.path(request.GET.get("path", "")), owner_runner(session)
    try:
        file = runner.read(path, 0, inside=session.folder)
    except TROUBLE as trouble:
        return HttpResponse(str(trouble), content_type="text/plain; charset=utf-8", status=404)
    if file is None:
        raise Http404("The session's folder has no such file.")
    # Never shown in place: a page that a job wrote would run with the portal's origin.
    name = "".join(filter(str.isprintable, posixpath.basename(path)))
    return StreamingHttpResponse(
        runner.stream(path, file.size, inside=session.folder),
        content_type="application/octet-stream",
        headers={
            "Content-Disposition": content_disposition_header(True, name),
            "Content-Length": file.size,
        },
    )
