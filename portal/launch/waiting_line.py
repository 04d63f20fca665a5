"""Requests that run templates take turns, so that a crowd on a form slows no other page.

They wait in the event loop, where they hold no thread. One runs at a time, since Python runs only
one thread at a time: more would finish no sooner, and would slow the other pages.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from typing import NamedTuple

# A request lets the next one by once the process has been idle for so long, as while a slow
# template runs, and in any case after so many looks.
_LOOK_SECONDS = 0.03
_MOST_LOOKS = 10
_BUSY_SHARE_OF_A_CORE = 0.2
PATIENCE_SECONDS = 0.5
_GIVES_WAY_SECONDS = 0.4
BEHIND = "slipway.behind"  # in a request's ASGI scope: how many waited when its turn came

_Turn = asyncio.Future[bool]


class _Place(NamedTuple):
    due: float
    turn: _Turn


class PutOff(Exception):
    """The preview was not made, since it waited too long or is no longer wanted."""


class WaitingLine:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._waiting: dict[Hashable, _Place] = {}
        self._running: set[_Turn] = set()
        self._leading: _Turn | None = None

    def __len__(self) -> int:
        return len(self._waiting)

    @asynccontextmanager
    async def turn(
        self, form: Hashable | None = None, *, gives_way: bool = False
    ) -> AsyncIterator[None]:
        """A preview names its `form`, and takes the place of an older one. Raises `PutOff`.

        A whole page `gives_way` for a moment: it takes as long as several previews, and people
        notice a late keystroke sooner.
        """
        loop = asyncio.get_running_loop()
        mine: _Turn = loop.create_future()
        key = form or mine
        place = _Place(loop.time() + (_GIVES_WAY_SECONDS if gives_way else 0), mine)
        if older := self._waiting.get(key):
            _decide(older.turn, False)
            place = _Place(older.due, mine)
        self._waiting[key] = place
        self._admit()
        timer = loop.call_later(PATIENCE_SECONDS, _decide, mine, False) if form else None
        try:
            if not await mine:
                raise PutOff
            self._watch(mine, _MOST_LOOKS)
            yield
        finally:
            if timer:
                timer.cancel()
            if self._waiting.get(key) is place:
                del self._waiting[key]
            self._running.discard(mine)
            self._step_aside(mine)

    def _watch(self, turn: _Turn, looks_left: int) -> None:
        def look() -> None:
            is_busy = time.process_time() - before > _LOOK_SECONDS * _BUSY_SHARE_OF_A_CORE
            if is_busy and looks_left and turn is self._leading:
                self._watch(turn, looks_left - 1)
            else:
                self._step_aside(turn)

        before = time.process_time()
        asyncio.get_running_loop().call_later(_LOOK_SECONDS, look)

    def _step_aside(self, turn: _Turn) -> None:
        if self._leading is turn:
            self._leading = None
        self._admit()

    def _admit(self) -> None:
        while self._waiting and not self._leading and len(self._running) < self._threads:
            first = min(self._waiting, key=lambda key: self._waiting[key].due)
            turn = self._waiting.pop(first).turn
            if _decide(turn, True):
                self._running.add(turn)
                self._leading = turn


def _decide(turn: _Turn, may_run: bool) -> bool:
    if is_open := not turn.done():
        turn.set_result(may_run)
    return is_open
