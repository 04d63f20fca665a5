"""Listening sockets. The supervisor holds them, so a restart of a server refuses nobody."""

import argparse
import errno
import socket

from portal.core.errors import CannotRun

LOOPBACK = "127.0.0.1"


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port number from 0 to 65535")
    return int(text)


def listen(host: str, port: int, option: str = "--port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "is already in use" if taken else f"cannot be used ({error})"
        raise CannotRun(f"Port {port} on {host} {cause}. Choose another with {option}.") from None


def listen_beside(neighbour: socket.socket) -> socket.socket:
    """On the next port if it is free: open desktops then find the proxy again after a restart."""
    try:
        return listen(LOOPBACK, port_of(neighbour) + 1)
    except CannotRun:
        return listen(LOOPBACK, 0)


def port_of(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])
