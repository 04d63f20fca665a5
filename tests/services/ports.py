"""Ports on loopback for the servers that tests start."""

import socket
from contextlib import ExitStack


def free_ports(count):
    """All are held until the last is chosen, so they differ."""
    with ExitStack() as held:
        listeners = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


def free_port():
    return free_ports(1)[0]
