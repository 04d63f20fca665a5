"""The pages and the API. Django runs as WSGI in threads, which keep their database connections."""

import asyncio
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import parse_cookie

from portal.serve.handover import Handover
from portal.site import current_site
from slipway.diagnostics import Refused

_wsgi: Any = get_wsgi_application()
_django = Handover(_wsgi, workers=settings.SLIPWAY_WEB_THREADS)
_TAKE_APPS = ("/studio/", "/manage/")
_shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()


async def application(scope: Any, receive: Any, send: Any) -> None:
    # WSGI spells X_Remote_User like X-Remote-User, so it could pass for a front proxy's header.
    scope = scope | {"headers": [pair for pair in scope["headers"] if b"_" not in pair[0]]}
    headers = {name.decode("latin-1"): text.decode("latin-1") for name, text in scope["headers"]}
    if refusal := _too_big(scope["path"], int(headers.get("content-length", 0))):
        await _refuse(send, 413, refusal)
        return
    if "\0" in scope["path"]:  # PostgreSQL answers a query for such a name with an error
        await _refuse(send, 400, "An address cannot hold a NUL character.")
        return
    cookie = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    # Only what signs the request in: the API ignores cookies, so one could be new each time.
    if caller := headers.get("authorization") if scope["path"].startswith("/api/") else cookie:
        async with _share_of(caller):
            await _django(scope, receive, send)
    else:
        await _django(scope, receive, send)


async def _refuse(send: Any, status: int, text: str) -> None:
    plain = [(b"content-type", b"text/plain; charset=utf-8")]
    await send({"type": "http.response.start", "status": status, "headers": plain})
    await send({"type": "http.response.body", "body": text.encode()})


def _too_big(path: str, size: int) -> str | None:
    """Django would write an upload of any size to disk before a view could refuse it."""
    limits = current_site().limits
    name = "app_bytes" if path.startswith(_TAKE_APPS) else "upload_bytes"
    if size <= getattr(limits, name) + settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return None
    return str(Refused(limits.exceeded(name, "The size of the upload")))


def _share_of(caller: str) -> asyncio.Semaphore:
    """One browser or token gets a quarter of the threads, however slow its templates are.

    Its further requests wait here, where they hold no thread.
    """
    return _shares.setdefault(caller, asyncio.Semaphore(settings.SLIPWAY_WEB_THREADS // 4 or 1))
