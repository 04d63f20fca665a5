"""The proxy's connections to compute nodes."""

import os
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from yarl import URL

from portal.proxy.server.thread_pool import in_thread
from portal.proxy.targets import Target
from portal.sessions.hosts import CannotConnect, note_problem
from slipway.model.limits import KB, MB

MAX_MESSAGE_BYTES = 128 * MB  # a WebSocket message passes whole; a notebook's output can be large
_CONNECT_SECONDS = 10
_Headers = Sequence[tuple[str, str]]


class Upstream:
    """Nothing times out once connected: a kernel may think for hours."""

    def __init__(self) -> None:
        self._client = aiohttp.ClientSession(
            # Spare connections go before an app would close them under a request, often at 5 s.
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=2, socket_factory=_kept_alive
            ),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            read_bufsize=512 * KB,
            max_line_size=64 * KB,
            max_field_size=64 * KB,
            middlewares=[_only_upgrades],
        )

    async def close(self) -> None:
        await self._client.close()

    async def request(
        self,
        target: Target,
        method: str,
        path: str,
        headers: _Headers,
        body: AsyncIterator[bytes] | None,
    ) -> aiohttp.ClientResponse:
        async with self._reaching(target):
            return await self._client.request(
                method,
                URL(target.url + path, encoded=True),
                headers=headers,
                data=body,
                allow_redirects=False,
                middlewares=(),
            )

    async def socket(
        self, target: Target, path: str, headers: _Headers, subprotocols: Sequence[str]
    ) -> aiohttp.ClientWebSocketResponse:
        async with self._reaching(target):
            return await self._client.ws_connect(
                URL(target.url + path, encoded=True),
                headers=headers,
                protocols=subprotocols,
                max_msg_size=MAX_MESSAGE_BYTES,
            )

    @asynccontextmanager
    async def _reaching(self, target: Target) -> AsyncIterator[None]:
        """Also records on the session's card whether the host could be reached."""
        try:
            yield
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            cause = os.strerror(error.errno) if error.errno else "no answer"
            problem = (
                f"The portal cannot reach {target.host} on port {target.port} ({cause}). See in "
                "the log whether the app has started. If so, it must listen on that host's "
                "address, and an admin must let the portal through the node's firewall."
            )
            await in_thread(note_problem, target.grant.session, problem)
            raise CannotConnect(problem, 502) from None
        except aiohttp.ClientError:
            raise CannotConnect(
                f"The app on {target.host}, port {target.port}, gave no answer in HTTP. "
                "The session's log may say why.",
                502,
            ) from None
        if target.had_problem:
            await in_thread(note_problem, target.grant.session, "")


async def _only_upgrades(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """`ws_connect` would follow a redirect, to wherever the job likes."""
    response = await send(request)
    if response.status != 101:
        response.close()
        raise CannotConnect(f"The app refused the WebSocket with status {response.status}.", 502)
    return response


def _kept_alive(address: tuple[Any, ...]) -> socket.socket:
    """Firewalls forget a connection that is quiet for long."""
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60)
    return made
