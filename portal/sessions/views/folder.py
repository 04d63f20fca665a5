"""The files of a session's folder, read with its owner's rights and never from outside it."""

import posixpath
from urllib.parse import parse_qs, quote
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_safe

from portal.clusters.runners import CLUSTER_ERRORS
from portal.core.site import current_site
from portal.sessions import payload
from portal.sessions.access import owner_runner
from portal.sessions.models import Session
from portal.sessions.views.cards import own_folder
from slipway.model import session_files
from slipway.runners.agent import ANY_CONTENT
from slipway.runners.base import readable
from slipway.runners.folder_zip import zip_folder

_ENTRIES_PER_PAGE = 2000
_HARMLESS = {session_files.STARTED, session_files.ENDED, session_files.USAGE}


def _path(request: HttpRequest) -> str:
    """Not from `request.GET`, which replaces the bytes of a name that is not UTF-8."""
    query = parse_qs(str(request.META.get("QUERY_STRING", "")), errors="surrogateescape")
    return query.get("path", [""])[-1]


@require_safe
@never_cache
def listing(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session, path = own_folder(request, session_id), _path(request).strip("/")
    prefix = f"{path}/" if path else ""
    context: dict[str, object] = {
        "session": session,
        "prefix": prefix,
        "shown_prefix": readable(prefix),
        "parent": posixpath.dirname(path),
        "file_manager": _in_file_manager(session.path(path).rstrip("/")),
    }
    try:
        if session.removed and not path:
            context["left"] = left = owner_runner(session).usage(session.folder)
            if left is None:  # its user has deleted or moved it
                Session.objects.filter(pk=session.pk).update(left_files=False)
        context |= _page(session, path, request.GET.get("page", ""))
    except CLUSTER_ERRORS as trouble:
        return render(request, "sessions/files.html", context | {"trouble": trouble}, status=404)
    return render(request, "sessions/files.html", context)


def _page(session: Session, path: str, wanted: str) -> dict[str, object]:
    number = max(int(wanted), 1) if wanted.isdecimal() and len(wanted) < 10 else 1
    found = owner_runner(session).listing(
        session.path(path),
        _ENTRIES_PER_PAGE,
        start=(number - 1) * _ENTRIES_PER_PAGE,
        inside=session.folder,
        staged=_own_files(session),
    )
    page = Paginator(range(found.total), _ENTRIES_PER_PAGE).get_page(number)
    if page.number != number:  # there are fewer files now
        return _page(session, path, str(page.number))
    return {
        "results": [each for each in found.entries if not each.is_staged],
        "own_files": [each for each in found.entries if each.is_staged],
        "page": page,
    }


def _own_files(session: Session) -> dict[str, str]:
    """Removing a session deletes them, so all that it leaves is the user's."""
    return {} if session.removed else payload.deletable(session.staged, session.template)


def _in_file_manager(folder: str) -> str:
    address: str = settings.SLIPWAY_FILES_URL
    path = quote(folder, errors="surrogateescape")
    if "{path}" in address:
        return address.replace("{path}", path)
    return address and address.rstrip("/") + path


def _file_name(path: str) -> str:
    return "".join(filter(str.isprintable, readable(posixpath.basename(path))))


@require_safe
@never_cache
def download(request: HttpRequest, session_id: UUID) -> HttpResponseBase:
    session = own_folder(request, session_id)
    path, runner = session.path(_path(request)), owner_runner(session)
    try:
        file = runner.read(path, 0, inside=session.folder)
    except CLUSTER_ERRORS as trouble:
        return HttpResponse(str(trouble), content_type="text/plain; charset=utf-8", status=404)
    if file is None:
        raise Http404("The session's folder has no such file.")
    # Never shown in place: a page that a job wrote would run with the portal's origin.
    return StreamingHttpResponse(
        runner.stream(path, file.size, inside=session.folder),
        content_type="application/octet-stream",
        headers={
            "Content-Disposition": content_disposition_header(True, _file_name(path)),
            "Content-Length": file.size,
        },
    )


@require_GET
@never_cache
def download_zip(request: HttpRequest, session_id: UUID) -> HttpResponseBase:
    session, path = own_folder(request, session_id), _path(request).strip("/")
    # A zip is for passing on, so it holds no password that Slipway knows of.
    own = payload.deletable(session.staged, session.template)
    withheld = [name for name in own.keys() - _HARMLESS if own[name] == ANY_CONTENT]
    if session.has_passwords:
        withheld.append(session_files.LOG)
    name = _file_name(posixpath.normpath(path)).strip(".") or f"session-{str(session.pk)[:8]}"
    try:
        content = zip_folder(
            owner_runner(session),
            session.path(path),
            name,
            inside=session.folder,
            withheld=withheld,
            limits=current_site().limits,
        )
    except CLUSTER_ERRORS as trouble:
        messages.error(request, f"No zip was made. {trouble}")
        query = quote(path, errors="surrogateescape")
        return redirect(f"{reverse('sessions:files', args=[session.pk])}?path={query}")
    disposition = content_disposition_header(True, f"{name}.zip")
    return StreamingHttpResponse(
        content, content_type="application/zip", headers={"Content-Disposition": disposition}
    )
