"""Hands requests from the event loop to Django's threads.

a2wsgi streams both ways, which changes threads five times for each request. That is a sixth of a
preview, so a small POST, whose answer is never a download of any size, goes over and back once.
"""

import asyncio
from io import BytesIO
from typing import Any

from a2wsgi import WSGIMiddleware
from a2wsgi.wsgi import build_environ

from slipway.limits import KB

_SMALL_BYTES = 64 * KB


class Handover(WSGIMiddleware):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        size = dict(scope["headers"]).get(b"content-length")
        if scope["method"] != "POST" or not size or int(size) > _SMALL_BYTES:
            return await super().__call__(scope, receive, send)
        body: Any = BytesIO()
        message = {"more_body": True}
        while message.get("more_body"):
            message = await receive()
            body.write(message.get("body", b""))
        if body.tell() == int(size):  # or else the browser has left
            body.seek(0)
            loop, environ = asyncio.get_running_loop(), build_environ(scope, body)
            for message in await loop.run_in_executor(self.executor, self._answer, environ):
                await send(message)
        return None

    def _answer(self, environ: Any) -> tuple[dict[str, Any], ...]:
        start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
            start["status"] = int(status.split()[0])
            start["headers"] = [
                (name.lower().encode("latin-1"), text.strip().encode("latin-1"))
                for name, text in headers
            ]

        response: Any = self.app(environ, start_response)
        try:
            return start, {"type": "http.response.body", "body": b"".join(response)}
        finally:
            response.close()
