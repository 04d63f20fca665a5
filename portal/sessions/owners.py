"""Work that has to be done once for each user, with that user's rights."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from portal.sessions.models import Session

_Answer = TypeVar("_Answer")
_AT_ONCE = 8


def by_owner(sessions: Iterable[Session]) -> list[list[Session]]:
    grouped = defaultdict(list)
    for session in sessions:
        grouped[session.user_id].append(session)
    return list(grouped.values())


def side_by_side(
    ask: Callable[[list[Session]], _Answer], groups: Iterable[list[Session]]
) -> Iterator[_Answer]:
    """Answers as they come, so one slow home folder holds up no other. `ask` makes no query."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for done in as_completed([pool.submit(ask, group) for group in groups]):
            yield done.result()
