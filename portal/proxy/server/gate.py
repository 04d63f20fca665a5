"""Lets requests in, and ends those whose right to be there has gone."""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Coroutine
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError

from portal.proxy.models import ViewLink, Visitor
from portal.proxy.server.thread_pool import in_thread
from portal.proxy.targets import Grant, Target, app_target, connectable
from portal.sessions.hosts import CannotConnect

logger = logging.getLogger(__name__)

# A page asks for hundreds of files at once; they share one decision for this long. It is also
# how long a sign-out or a revoked link takes to reach every process of the proxy.
_SECONDS = 2


class Gate:
    def __init__(self) -> None:
        self._decisions: dict[tuple[str, str, int], asyncio.Task[Target]] = {}
        self._open: dict[asyncio.Future[None], Grant] = {}

    def open_connections(self) -> Counter[UUID]:
        return Counter(grant.session for grant in self._open.values())

    async def recent_target(self, cookie: str, host: str, port: int) -> Target:
        key = (cookie, host, port)
        decision = self._decisions.get(key)
        if decision is None:
            decision = self._decisions[key] = asyncio.create_task(in_thread(app_target, *key))
            decision.add_done_callback(lambda done: self._forget(key, done))
        return decision.result() if decision.done() else await asyncio.shield(decision)

    def _forget(self, key: tuple[str, str, int], decision: asyncio.Task[Target]) -> None:
        if decision.cancelled() or decision.exception():
            del self._decisions[key]
        else:
            decision.get_loop().call_later(_SECONDS, self._decisions.pop, key)

    async def while_granted(self, grant: Grant, *work: Coroutine[Any, Any, None]) -> None:
        """Runs `work` until one part ends. Raises `CannotConnect` if the grant ends first."""
        revoked = asyncio.get_running_loop().create_future()
        self._open[revoked] = grant
        tasks = [asyncio.create_task(each) for each in work]
        try:
            done, _ = await asyncio.wait([*tasks, revoked], return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._open[revoked]
            for task in tasks:
                task.cancel()
        if failure := next(filter(None, [each.exception() for each in done]), None):
            raise failure
        if revoked.done():
            raise CannotConnect("Your access to this session has ended.")

    async def keep_watch(self) -> None:
        """Asks the database, which every process shares, in three queries however many are open."""
        while True:
            await asyncio.sleep(_SECONDS)
            if not self._open:
                continue
            try:
                ended = await in_thread(_ended, set(self._open.values()))
            except DatabaseError as error:
                logger.warning("Open connections cannot be checked: %s", error)
                continue
            for revoked, grant in self._open.items():
                if grant in ended and not revoked.done():
                    revoked.set_result(None)


def _ended(grants: Collection[Grant]) -> set[Grant]:
    visitor_ids, session_ids, link_ids = map(set, zip(*grants, strict=True))
    visitors = Visitor.objects.filter(id__in=visitor_ids).select_related("user", "sign_in")
    standing = {
        None,
        *(visitor.id for visitor in visitors if visitor.is_signed_in),
        *connectable().filter(id__in=session_ids).values_list("id", flat=True),
        *ViewLink.objects.filter(id__in=link_ids).values_list("id", flat=True),
    }
    return {grant for grant in grants if not standing.issuperset(grant)}
