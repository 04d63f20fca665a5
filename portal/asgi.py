"""The pages and the API. Django runs as WSGI in threads, which keep their database connections."""

import json
import re
from functools import partial
from io import BytesIO
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from portal.accounts.thread_shares import share_for
from portal.core.site import current_site
from portal.launch.waiting_line import BEHIND, PutOff, WaitingLine
from portal.monitoring.requests import PUT_OFF
from slipway.model.diagnostics import Refused
from slipway.model.limits import MB

_TAKE_APPS = ("/studio/", "/manage/")
_UNSHARED = (settings.STATIC_URL, "/healthz", "/readyz")  # quick, and for everyone
_RUN_TEMPLATES = ("/apps/", "/studio/", "/api/v1/apps/")
_PREVIEW = re.compile(r"/apps/[^/]+/preview/")
_FORM_ID = re.compile(rb"session_id\W+([0-9a-f-]{36})")
_READ_AHEAD_BYTES = MB
_BUSY = "The portal is busy, so this preview was put off."
_WHOLE_BODY = "slipway.body"  # in the scope of a request that was read ahead to its end
_line = WaitingLine(max(1, settings.SLIPWAY_WEB_THREADS * 3 // 4))
_handler = get_wsgi_application()


def _wsgi(environ: Any, start_response: Any) -> Any:
    if (body := environ["asgi.scope"].get(_WHOLE_BODY)) is not None:
        environ["wsgi.input"] = BytesIO(body)  # or the thread would ask the event loop for it
        environ["CONTENT_LENGTH"] = str(len(body))  # Django takes a chunked body for empty
    return _handler(environ, start_response)


_django = WSGIMiddleware(_wsgi, workers=settings.SLIPWAY_WEB_THREADS)


async def application(scope: Any, receive: Any, send: Any) -> None:
    # WSGI spells X_Remote_User like X-Remote-User, so it could pass for a front proxy's header.
    scope = scope | {"headers": [pair for pair in scope["headers"] if b"_" not in pair[0]]}
    headers = {name.decode("latin-1"): text.decode("latin-1") for name, text in scope["headers"]}
    if refusal := _too_big(scope["path"], int(headers.get("content-length", 0))):
        await _refuse(scope, send, 413, refusal)
        return
    if "\0" in scope["path"]:  # PostgreSQL answers a query for such a name with an error
        await _refuse(scope, send, 400, "An address cannot hold a NUL character.")
        return
    if scope["path"].startswith(_UNSHARED):
        await _to_django(scope, receive, send)
        return
    async with share_for(scope) as user:
        try:
            await _in_turn(scope, user, receive, send)
        except PutOff:
            PUT_OFF.inc()
            await _refuse(scope, send, 503, _BUSY, (b"retry-after", b"1"))


async def _in_turn(scope: Any, user: str | None, receive: Any, send: Any) -> None:
    runs_templates = scope["path"].startswith(_RUN_TEMPLATES)
    is_chunked = any(name == b"transfer-encoding" for name, _ in scope["headers"])
    if not (runs_templates or is_chunked):
        await _to_django(scope, receive, send)
        return
    if not (start := await _read_ahead(receive)):
        return
    if is_chunked and len(start["body"]) >= _READ_AHEAD_BYTES:
        await _refuse(scope, send, 411, "A body of 1 MB or more needs a Content-Length.")
        return
    scope[_WHOLE_BODY] = None if start["more_body"] else start["body"]
    if not runs_templates:
        await _to_django(scope, receive, send, start)
        return
    found = _PREVIEW.fullmatch(scope["path"]) and _FORM_ID.search(start["body"])
    form = (user, found[1]) if found else None
    async with _line.turn(form, gives_way=scope["method"] == "GET"):
        scope[BEHIND] = len(_line)
        await _to_django(scope, receive, send, start)


async def _read_ahead(receive: Any) -> dict[str, Any] | None:
    """All but a large upload, so that a slow client holds no turn. None if the client has left."""
    body, has_more = bytearray(), True
    while has_more and len(body) < _READ_AHEAD_BYTES:
        if (message := await receive())["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
    return {"type": "http.request", "body": bytes(body), "more_body": has_more}


async def _to_django(scope: Any, receive: Any, send: Any, *read_ahead: Any) -> None:
    await _django(scope, partial(_receive_body, list(read_ahead), receive), send)


async def _receive_body(read: list[Any], receive: Any) -> Any:
    """a2wsgi takes a lost connection for the body's end, so half a form could be launched."""
    message = read.pop() if read else await receive()
    if message["type"] == "http.disconnect":
        raise ConnectionResetError("The connection was lost before the request was complete.")
    return message


async def _refuse(
    scope: Any, send: Any, status: int, text: str, *more: tuple[bytes, bytes]
) -> None:
    kind = b"text/plain; charset=utf-8"
    if scope["path"].startswith("/api/"):
        kind, text = b"application/json", json.dumps({"detail": text, "diagnostics": []})
    headers = [(b"content-type", kind), *more]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": text.encode()})


def _too_big(path: str, size: int) -> str | None:
    """Django would write an upload of any size to disk before a view could refuse it."""
    limits = current_site.as_last_read().limits  # the event loop must not wait for files
    name = "app_bytes" if path.startswith(_TAKE_APPS) else "upload_bytes"
    if size <= getattr(limits, name) + settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return None
    return str(Refused(limits.exceeded(name, "The size of the upload")))
