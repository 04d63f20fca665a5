"""Carries requests and WebSockets between a browser and an app, a piece at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial

from aiohttp import ClientError, ClientWebSocketResponse, WSMsgType

from portal.proxy.server import headers
from portal.proxy.server.exchange import Exchange
from portal.proxy.server.gate import Gate
from portal.proxy.server.node_paths import Route
from portal.proxy.server.presence import Presence
from portal.proxy.server.upstream import Upstream
from portal.proxy.targets import Target
from portal.sessions.hosts import CannotConnect
from slipway.model.limits import KB

_GOING_AWAY = 1001
_NOTED_AT_ONCE = 256 * KB
_Note = Callable[[bytes], None]


@dataclass(frozen=True)
class Relay:
    gate: Gate
    upstream: Upstream
    presence: Presence

    async def request(self, exchange: Exchange, route: Route, target: Target) -> None:
        body_is_read = asyncio.Event()
        note = partial(self.presence.note_for_web_app, target.grant.session)
        line = f"{exchange.method} {route.app_path}{exchange.query} ".encode()

        async def body() -> AsyncIterator[bytes]:
            sent = bytearray()  # so that it does not matter where the network has cut it
            async for piece in exchange.body():
                sent += piece
                if len(sent) >= _NOTED_AT_ONCE:
                    note(line + sent)
                    sent.clear()
                yield piece
            note(line + sent)
            body_is_read.set()

        async def browser_leaves() -> None:
            await body_is_read.wait()
            await exchange.until_left()

        has_body = exchange.header("transfer-encoding") or exchange.header("content-length")
        if not has_body:
            note(line)
            body_is_read.set()
        answer = self._answer(exchange, route, target, body() if has_body else None)
        await self.gate.while_granted(target.grant, answer, browser_leaves())

    async def _answer(
        self, exchange: Exchange, route: Route, target: Target, body: AsyncIterator[bytes] | None
    ) -> None:
        path, sent = route.app_path + exchange.query, headers.for_the_app(exchange, target)
        async with await self.upstream.request(target, exchange.method, path, sent, body) as answer:
            received = headers.for_the_browser(answer.raw_headers, route, target)
            await exchange.begin(answer.status, received)
            more = True
            while more:
                try:
                    piece, _ = await answer.content.readchunk()
                except ClientError:
                    raise CannotConnect("The app broke off its answer.", 502) from None
                more = not answer.content.at_eof()
                await exchange.send(
                    {"type": "http.response.body", "body": piece, "more_body": more}
                )

    async def socket(self, exchange: Exchange, route: Route, target: Target) -> None:
        path, sent = route.app_path + exchange.query, headers.for_the_app(exchange, target)
        async with AsyncExitStack() as closing:
            opened: list[ClientWebSocketResponse] = []

            async def connect() -> None:
                app = await self.upstream.socket(target, path, sent, exchange.scope["subprotocols"])
                opened.append(await closing.enter_async_context(app))

            await self.gate.while_granted(target.grant, connect(), exchange.until_left())
            if opened:
                await exchange.accept(opened[0].protocol)
                note = partial(self.presence.note_for_web_app, target.grant.session)
                await self.messages(exchange, opened[0], target, note)

    async def messages(
        self, exchange: Exchange, app: ClientWebSocketResponse, target: Target, note: _Note
    ) -> None:
        """`note` is given each message from the browser."""
        await self.gate.while_granted(
            target.grant, _to_the_app(exchange, app, note), _to_the_browser(app, exchange)
        )


async def _to_the_app(exchange: Exchange, app: ClientWebSocketResponse, note: _Note) -> None:
    while (message := await exchange.receive())["type"] != "websocket.disconnect":
        if (data := message.get("bytes")) is not None:
            await app.send_frame(data, WSMsgType.BINARY)
            note(data)
        elif (text := message.get("text")) is not None:
            await app.send_str(text)
            note(text.encode())
    await app.close(code=_sendable(message["code"]), message=message.get("reason", "").encode())


async def _to_the_browser(app: ClientWebSocketResponse, exchange: Exchange) -> None:
    while (message := await app.receive()).type in (WSMsgType.BINARY, WSMsgType.TEXT):
        kind = "bytes" if message.type is WSMsgType.BINARY else "text"
        await exchange.send({"type": "websocket.send", kind: message.data})
    if message.type is WSMsgType.CLOSING:  # the other direction is passing on the browser's close
        await asyncio.Future()
    reason = message.extra if message.type is WSMsgType.CLOSE else ""
    await exchange.close(_sendable(app.close_code), reason or "")


def _sendable(code: int | None) -> int:
    """1004 to 1006 describe a close, but may not be sent in one."""
    is_valid = code and (1000 <= code <= 1003 or 1007 <= code <= 1014 or 3000 <= code <= 4999)
    return code if code and is_valid else _GOING_AWAY
