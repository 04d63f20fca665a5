"""Hands requests from the event loop to Django's threads.

a2wsgi streams both ways, which changes threads five times for each request. That is a sixth of a
preview, so a small POST, whose answer is never a download of any size, goes over and back once.
"""

import asyncio
from functools import cached_property
from io import BytesIO
from typing import Any

from a2wsgi import WSGIMiddleware
from a2wsgi.wsgi import build_environ

from slipway.model.limits import KB

_SMALL_BYTES = 64 * KB
_PREVIEWS = "/preview/"
_TURN_SECONDS = 0.015

_Messages = tuple[dict[str, Any], ...]


class Handover(WSGIMiddleware):
    @cached_property
    def _turn(self) -> asyncio.Lock:
        return asyncio.Lock()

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
            answer = self._in_turn if scope["path"].endswith(_PREVIEWS) else self._at_once
            for message in await answer(build_environ(scope, body)):
                await send(message)
        return None

    def _at_once(self, environ: Any) -> asyncio.Future[_Messages]:
        return asyncio.get_running_loop().run_in_executor(self.executor, self._answer, environ)

    async def _in_turn(self, environ: Any) -> _Messages:
        """Threads that compete for the interpreter take half as long again, so previews queue up.

        One that is not soon done is waiting for something, and the next goes ahead beside it.
        """
        async with self._turn:
            answer = self._at_once(environ)
            await asyncio.wait([answer], timeout=_TURN_SECONDS)
        return await answer

    def _answer(self, environ: Any) -> _Messages:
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
