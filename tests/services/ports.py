"""Ports on loopback for the servers that tests start."""

import atexit
import socket


def free_port():
    """A port that stays ours until this process ends, and refuses connections while unused.

    A socket that is bound but does not listen keeps Linux from giving the port to anyone who asks
    for any port. A server that names it, with SO_REUSEADDR as servers do, can still listen there.
    """
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
