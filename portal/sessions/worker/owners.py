"""Work that has to be done once for each user, with that user's rights."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from portal.core.threads import thread_for
from portal.sessions.models import Session

logger = logging.getLogger(__name__)
_Answer = TypeVar("_Answer")
_AT_ONCE = 8


def by_owner(sessions: Iterable[Session]) -> list[list[Session]]:
    grouped = defaultdict(list)
    for session in sessions:
        grouped[session.user_id].append(session)
    return list(grouped.values())


def side_by_side(
    ask: Callable[[list[Session]], list[_Answer]], groups: Iterable[list[Session]]
) -> Iterator[list[_Answer]]:
    """Each owner's answers as they come. `ask` runs in another thread, so it makes no query.

    A home folder may hang, and over ssh a login script may answer anything. Neither is allowed
    to hold up the other owners: this one is left out, and is asked again next time.
    """

    def guarded(sessions: list[Session]) -> list[_Answer]:
        first = sessions[0]
        with thread_for((ask.__qualname__, first.user_id), first.cluster, 1) as may:
            try:
                return ask(sessions) if may else []
            except Exception:
                logger.exception("No usable answer", extra={"session_id": str(first.pk)})
                return []

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for done in as_completed([pool.submit(guarded, group) for group in groups]):
            yield done.result()
