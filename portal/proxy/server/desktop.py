"""A desktop's WebSocket. The proxy logs in to the VNC server itself (RFC 6143, section 7.1).

So no password reaches a browser, and one who watched has nothing left once the link is revoked.
"""

import asyncio
from collections.abc import Awaitable, Callable

from aiohttp import ClientWebSocketResponse, WSMsgType
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, modes

from portal.proxy.models import Ticket
from portal.proxy.server.exchange import Exchange
from portal.proxy.server.relay import Relay
from portal.proxy.server.thread_pool import in_thread
from portal.proxy.targets import desktop_target
from portal.sessions.hosts import CannotConnect, note_problem

SUBPROTOCOL = (
    "slipway-desktop"  # the page offers its ticket as a second one, to keep it off the URL
)
_VERSION = b"RFB 003.008\n"
_NO_LOGIN, _PASSWORD_LOGIN = b"\x01", b"\x02"
_SUCCESS = bytes(4)
_LOGIN_SECONDS = 30


async def relay_desktop(exchange: Exchange, relay: Relay) -> None:
    secret = next((each for each in exchange.scope["subprotocols"] if each != SUBPROTOCOL), "")
    ticket = await in_thread(Ticket.redeem, secret, exchange.header("origin"))
    if not ticket:
        raise CannotConnect("This ticket is used up, too old or from another page.")

    def note(message: bytes) -> None:
        if not ticket.link_id:  # someone who only watches does not use the session
            relay.presence.note_for_desktop(ticket.session_id, message)

    await exchange.accept(SUBPROTOCOL)
    target, password = await in_thread(desktop_target, ticket)
    async with await relay.upstream.socket(target, "/websockify", (), ["binary"]) as server:
        try:
            async with asyncio.timeout(_LOGIN_SECONDS):
                await _log_in(server, password)
        except (CannotConnect, TimeoutError) as error:
            problem = (
                f"The VNC server on {target.host} {str(error) or 'did not answer'}. "
                "Its log is vnc.log in the session's folder."
            )
            await in_thread(note_problem, ticket.session_id, problem)
            raise CannotConnect(problem, 502) from None
        await relay.gate.while_granted(target.grant, _let_in(exchange))
        await relay.messages(exchange, server, target, note)


async def _log_in(server: ClientWebSocketResponse, password: str) -> None:
    async def receive() -> bytes:
        message = await server.receive()
        if message.type is not WSMsgType.BINARY:
            raise CannotConnect("closed the connection")
        return bytes(message.data)

    read = _reader(receive)
    if not (await read(len(_VERSION))).startswith(b"RFB "):
        raise CannotConnect("does not speak VNC")
    await server.send_bytes(_VERSION)
    [count] = await read(1)
    if _PASSWORD_LOGIN not in await read(count):
        raise CannotConnect("takes no password now; its security types must include VNC")
    await server.send_bytes(_PASSWORD_LOGIN)
    await server.send_bytes(_response(await read(16), password))
    if await read(4) != _SUCCESS:
        raise CannotConnect("refused the password in connection.yml")


async def _let_in(exchange: Exchange) -> None:
    async def receive() -> bytes:
        while (message := await exchange.receive())["type"] != "websocket.disconnect":
            if data := message.get("bytes"):
                return bytes(data)
        raise ConnectionResetError("The browser left.")

    read = _reader(receive)
    for said, expected in ((_VERSION, len(_VERSION)), (b"\x01" + _NO_LOGIN, 1), (_SUCCESS, 0)):
        await exchange.send({"type": "websocket.send", "bytes": said})
        await read(expected)


def _reader(receive: Callable[[], Awaitable[bytes]]) -> Callable[[int], Awaitable[bytes]]:
    """VNC is a stream, which WebSocket messages cut anywhere."""
    buffer = bytearray()

    async def read(count: int) -> bytes:
        while len(buffer) < count:
            buffer.extend(await receive())
        taken = bytes(buffer[:count])
        del buffer[:count]
        return taken

    return read


def _response(challenge: bytes, password: str) -> bytes:
    """DES, with the bits of each byte of the key reversed. Three equal keys make single DES."""
    key = bytes(int(f"{byte:08b}"[::-1], 2) for byte in password.encode()[:8].ljust(8, b"\0"))
    return Cipher(TripleDES(key * 3), modes.ECB()).encryptor().update(challenge)
