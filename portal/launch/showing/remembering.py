"""A cache for functions of users' and apps' text, which may be of any length."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class _TooLong(Exception):
    """Carries a result past `lru_cache`, which keeps no call that raises."""


def remembered(
    work: Callable[..., _Result], *, calls: int, characters: int
) -> Callable[..., _Result]:
    """Keeps so many calls, of those whose arguments and result together are at most so long."""

    @lru_cache(maxsize=calls, typed=True)
    def if_short(*arguments: Hashable) -> _Result:
        result = work(*arguments)
        if len(repr((arguments, result))) > characters:
            raise _TooLong(result)
        return result

    def call(*arguments: Hashable) -> Any:
        try:
            return if_short(*arguments)
        except _TooLong as too_long:
            return too_long.args[0]

    return call
