"""The ASGI application on the second origin. Django must be set up before it is imported."""

import asyncio
import re
from contextlib import suppress
from typing import Any
from uuid import UUID

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpResponseRedirect
from whitenoise import WhiteNoise

from portal.proxy.server import entrance
from portal.proxy.server.desktop import relay_desktop
from portal.proxy.server.exchange import Exchange, Message, Receive, Send
from portal.proxy.server.gate import Gate
from portal.proxy.server.node_paths import Route, route_of
from portal.proxy.server.presence import Presence
from portal.proxy.server.relay import Relay
from portal.proxy.server.thread_pool import in_thread
from portal.proxy.server.upstream import Upstream
from portal.proxy.targets import app_target
from portal.sessions.hosts import CannotConnect
from slipway.model.limits import KB

_VIEW = re.compile(re.escape(entrance.VIEW_PATH) + r"([0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8})")
_POLICY_VIOLATION = 1008


class Proxy:
    _relay: Relay  # made at start-up, inside the event loop

    def __init__(self) -> None:
        self._files = WhiteNoise(None, settings.STATICFILES_DIRS[0], settings.STATIC_URL)
        self._static: Any = WSGIMiddleware(self._files, workers=2)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        exchange = Exchange(scope, receive, send)
        with suppress(OSError):  # either end may leave at any time
            try:
                await self._dispatch(exchange)
            except CannotConnect as refusal:
                await _refuse(exchange, refusal)
            except DatabaseError:
                await _refuse(
                    exchange, CannotConnect("The portal's database is away. Try again.", 503)
                )
        return None

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        gate = Gate()
        presence = Presence(gate.open_connections)
        self._relay = Relay(gate, Upstream(), presence)
        chores = [asyncio.create_task(x) for x in (gate.keep_watch(), presence.keep_record())]
        await send({"type": "lifespan.startup.complete"})
        await receive()
        for chore in chores:
            chore.cancel()
        await self._relay.upstream.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _dispatch(self, exchange: Exchange) -> None:
        path = exchange.path
        if route := route_of(path):
            await self._to_app(exchange, route)
        elif exchange.is_socket:
            if path != entrance.DESKTOP_PATH:
                raise CannotConnect("There is no such socket.", 404)
            await relay_desktop(exchange, self._relay)
        elif path == entrance.ENTER_PATH:
            form, origin = await _small_body(exchange), exchange.header("origin")
            await exchange.answer(await in_thread(entrance.enter, form, origin))
        elif found := _VIEW.fullmatch(path):
            stay = exchange.query == "?stay"
            await exchange.answer(
                await in_thread(entrance.view, exchange.cookie, UUID(found[1]), stay)
            )
        elif path in self._files.files:
            await self._static(exchange.scope, exchange.receive, exchange.send)
        else:
            raise CannotConnect(
                "Nothing is at this address. Choose Connect on a session's card.", 404
            )

    async def _to_app(self, exchange: Exchange, route: Route) -> None:
        if not _is_from_this_origin(exchange):
            raise CannotConnect("This request comes from another site's page.")
        if exchange.is_socket:
            target = await in_thread(app_target, exchange.cookie, route.host, route.port)
            await self._relay.socket(exchange, route, target)
        elif route.is_stripped and not route.rest:  # relative links need the final slash
            await exchange.answer(
                HttpResponseRedirect(f"{route.prefix}/{exchange.query}", preserve_request=True)
            )
        else:
            target = await self._relay.gate.recent_target(exchange.cookie, route.host, route.port)
            await self._relay.request(exchange, route, target)


def _is_from_this_origin(exchange: Exchange) -> bool:
    """SameSite is not enough: it lets in pages on other ports and on sibling host names."""
    origin = exchange.header("origin")
    if origin == settings.SLIPWAY_PROXY_ORIGIN:
        return True
    # A page with `Referrer-Policy: no-referrer` posts its own forms with the origin "null".
    is_own = not origin or exchange.header("sec-fetch-site") == "same-origin"
    return is_own and not exchange.is_socket


async def _small_body(exchange: Exchange) -> bytes:
    body = b""
    async for piece in exchange.body():
        if len(body := body + piece) > KB // 2:
            raise CannotConnect("This request is over the limit for a ticket.", 413)
    return body


async def _refuse(exchange: Exchange, refusal: CannotConnect) -> None:
    """An answer that has begun can only be cut off, which the browser then notices."""
    if exchange.is_socket:
        await exchange.close(_POLICY_VIOLATION)
    elif not exchange.is_answered:
        await exchange.answer(entrance.refusal_page(refusal))


application = Proxy()
