"""One request to the proxy, as ASGI hands it over."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from django.conf import settings
from django.http import HttpResponse, parse_cookie

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def is_secure() -> bool:
    return settings.SLIPWAY_PROXY_ORIGIN.startswith("https:")


def cookie_name() -> str:
    return "__Host-slipway_proxy" if is_secure() else "slipway_proxy"


class Exchange:
    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        self.scope, self.receive, self.send = scope, receive, send
        self.is_socket: bool = scope["type"] == "websocket"
        self.method: str = scope.get("method", "GET")
        self.path: str = scope["raw_path"].decode("latin-1")  # still percent-encoded
        self.query: str = "?" + query.decode("latin-1") if (query := scope["query_string"]) else ""
        # aiohttp writes headers as UTF-8, so this keeps their bytes.
        self.headers = [
            (name.decode().lower(), value.decode(errors="replace"))
            for name, value in scope["headers"]
        ]
        self._by_name: dict[str, str] = dict(self.headers)
        self.is_answered = False

    def header(self, name: str) -> str:
        return self._by_name.get(name, "")

    @property
    def cookie(self) -> str:
        return parse_cookie(self.header("cookie")).get(cookie_name(), "")

    async def body(self) -> AsyncIterator[bytes]:
        while (message := await self.receive())["type"] == "http.request":
            if piece := message.get("body"):
                yield piece
            if not message.get("more_body"):
                return
        raise ConnectionResetError("The browser left in the middle of its request.")

    async def until_left(self) -> None:
        while not (await self.receive())["type"].endswith(".disconnect"):
            pass

    async def begin(self, status: int, headers: list[tuple[bytes, bytes]]) -> None:
        self.is_answered = True
        await self.send({"type": "http.response.start", "status": status, "headers": headers})

    async def answer(self, response: HttpResponse) -> None:
        lines = [
            *response.items(),
            *(("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()),
            ("Content-Length", str(len(response.content))),
        ]
        await self.begin(response.status_code, [(k.encode(), v.encode()) for k, v in lines])
        await self.send({"type": "http.response.body", "body": response.content})

    async def accept(self, subprotocol: str | None) -> None:
        self.is_answered = True
        await self.send({"type": "websocket.accept", "subprotocol": subprotocol})

    async def close(self, code: int, reason: str = "") -> None:
        """Before a socket is accepted, this refuses it with 403."""
        await self.send({"type": "websocket.close", "code": code, "reason": reason})
