"""The pages and the API. Django runs as WSGI in threads, which keep their database connections."""

from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

_wsgi: Any = get_wsgi_application()
_django = WSGIMiddleware(_wsgi, workers=settings.SLIPWAY_WEB_THREADS)


async def application(scope: Any, receive: Any, send: Any) -> None:
    # WSGI spells X_Remote_User like X-Remote-User, so it could pass for a front proxy's header.
    headers = [(name, value) for name, value in scope.get("headers", ()) if b"_" not in name]
    await _django(scope | {"headers": headers}, receive, send)
