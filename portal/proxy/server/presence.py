"""Tells a person's input from what a page sends by itself, and records it on the session."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from uuid import UUID

from cachetools import LRUCache, TTLCache
from django.utils import timezone

from portal.proxy.server.thread_pool import in_thread
from portal.sessions.models import Session

logger = logging.getLogger(__name__)

# The types of VNC's messages for a key, the pointer, and a key with its scan code (RFC 6143).
_FROM_A_PERSON = (b"\x04", b"\x05", b"\xff")
_DIGITS = b"0123456789"
_KINDS_KEPT = 100_000  # JupyterLab has eight timers, and one that is forgotten counts as input
_GAPS_KEPT = 4  # so that several tabs may each have a timer
_WRITE_SECONDS = 10


class Rhythms:
    """A timer sends the same thing, numbers aside, at a steady pace. A person does not.

    All of it is compared: an editor saves at a steady pace too, and the news may be at the end.
    """

    def __init__(self) -> None:
        self._seen: LRUCache[int, tuple[float, tuple[float, ...]]] = LRUCache(_KINDS_KEPT)

    def is_from_a_timer(self, session: UUID, content: bytes, now: float) -> bool:
        key = hash((session, content.translate(None, _DIGITS)))
        last, gaps = self._seen.get(key, (None, ()))
        if last is None:
            self._seen[key] = now, ()
            return False
        gap = now - last
        self._seen[key] = now, (gap, *gaps)[:_GAPS_KEPT]
        return any(abs(gap - earlier) <= 0.1 * earlier + 0.2 for earlier in gaps)


class Presence:
    def __init__(self, open_connections: Callable[[], Counter[UUID]]) -> None:
        self._open_connections = open_connections
        self._rhythms = Rhythms()
        self._with_input: set[UUID] = set()

    def note_for_desktop(self, session: UUID, message: bytes) -> None:
        """noVNC starts a WebSocket message with each of its own."""
        if message.startswith(_FROM_A_PERSON):
            self._with_input.add(session)

    def note_for_web_app(self, session: UUID, content: bytes) -> None:
        if not self._rhythms.is_from_a_timer(session, content, time.monotonic()):
            self._with_input.add(session)

    async def keep_record(self) -> None:
        """The first input after a pause is written within a second, and the rest less often."""
        just_written: TTLCache[UUID, None] = TTLCache(10**6, _WRITE_SECONDS)
        known: TTLCache[UUID, int] = TTLCache(10**6, 3 * _WRITE_SECONDS)
        while True:
            await asyncio.sleep(1)
            due = self._with_input.difference(just_written)
            self._with_input -= due
            counts = dict.fromkeys(known, 0) | dict(self._open_connections())
            changed = {key: count for key, count in counts.items() if count != known.get(key, 0)}
            if not (due or changed):
                continue
            try:
                await in_thread(_write, due, changed)
            except Exception as error:  # were this loop to end, every session would look idle
                logger.warning("Input to sessions cannot be recorded: %s", error)
                self._with_input |= due
            else:
                just_written.update(dict.fromkeys(due))
                known.update(changed)


def _write(with_input: set[UUID], connections: Mapping[UUID, int]) -> None:
    now, by_count = timezone.now(), defaultdict(list)
    Session.objects.filter(pk__in=with_input).update(input_at=now)
    for session, count in connections.items():
        by_count[count].append(session)
    for count, sessions in by_count.items():
        Session.objects.filter(pk__in=sessions).update(proxied=count, proxied_at=now)
