"""Whether a port answers. The address is one that `hosts` has checked."""

import os
import socket

from slipway.model.command import CommandError

_SECONDS = 4
# The one request that asks a web server for nothing. Any answer will do, an error too.
_REQUEST = b"OPTIONS * HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"


class Silent(CommandError):
    """The text is the cause, such as "Connection refused"."""


def knock(address: str, port: int, *, for_an_answer: bool) -> None:
    """Raises `Silent`. Without `for_an_answer` it only connects, which a busy app also passes."""
    try:
        with socket.create_connection((address, port), _SECONDS) as connection:
            if for_an_answer:
                connection.sendall(_REQUEST)
                if not connection.recv(4096):
                    raise Silent("it closed the connection")
    except OSError as error:
        raise Silent(os.strerror(error.errno) if error.errno else "no answer") from None
