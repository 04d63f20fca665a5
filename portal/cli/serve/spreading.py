"""Spreads a port's connections evenly over its processes.

Left to race for each, one process often ends up with two thirds, and connections last.
"""

import asyncio
import logging
import socket
from collections.abc import MutableSequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import uvicorn

logger = logging.getLogger(__name__)
_HEAD_START_SECONDS = 0.003


class Share(NamedTuple):
    counts: MutableSequence[int]  # of each process's connections, in memory that all of them see
    place: int  # of this process's


class SpreadingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, share: Share) -> None:
        super().__init__(config)
        self._share = share

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._accepting = [asyncio.create_task(self._accept_from(each)) for each in sockets or ()]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._accepting:
            task.cancel()
        await asyncio.wait(self._accepting)
        await super().shutdown(sockets)

    async def _accept_from(self, listener: socket.socket) -> None:
        loop, (counts, place) = asyncio.get_running_loop(), self._share
        kind: Any = self.config.http_protocol_class
        protocol = partial(kind, self.config, self.server_state, self.lifespan.state)
        listener.setblocking(False)
        while True:
            await _someone_waits(listener)
            counts[place] = len(self.server_state.connections)
            if counts[place] > min(counts) + 1:
                # Only a head start, so that a process that is dead or stuck strands nobody.
                await asyncio.sleep(_HEAD_START_SECONDS)
            try:
                with suppress(BlockingIOError, ConnectionError):  # taken, or already gone
                    await loop.connect_accepted_socket(protocol, listener.accept()[0])
            except OSError as error:
                logger.warning("A connection could not be accepted: %s", error)
                await asyncio.sleep(1)
            counts[place] = len(self.server_state.connections)


async def _someone_waits(listener: socket.socket) -> None:
    loop, waits = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(listener, waits.set)
    try:
        await waits.wait()
    finally:
        loop.remove_reader(listener)
