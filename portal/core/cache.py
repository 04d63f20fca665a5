"""Redis as a cache that may be away: previews and launches go on from this process's memory."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache, RedisCacheClient
from redis.exceptions import RedisError

_memory = LocMemCache("while-redis-is-away", {})


class _OneClient(RedisCacheClient):
    """Django makes a client for each command, which takes longer than the command does."""

    @cached_property
    def _one(self) -> Any:
        return super().get_client(write=True)

    def get_client(self, key: Any = None, *, write: bool = False) -> Any:
        return self._one


@cache
def _client(server: str, **options: Any) -> _OneClient:
    """For all threads, as Django's own is not."""
    return _OneClient([server], **options)


def _or_memory(name: str) -> Callable[..., Any]:
    def method(self: RedisCache, *args: Any, **kwargs: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *args, **kwargs)
        except RedisError:
            return getattr(_memory, name)(*args, **kwargs)

    return method


class RedisOrMemory(RedisCache):
    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, params)
        self._cache = _client(server, **params.get("OPTIONS", {}))

    def count(self, key: str, seconds: int, more: int) -> int | None:
        """Adds to a counter that lasts so long, and gives it. None while Redis is away."""
        name = self.make_and_validate_key(key)
        both = self._cache.get_client().pipeline(transaction=False)
        both.incr(name, more)
        both.expire(name, seconds)
        try:
            return int(both.execute()[0])
        except RedisError:
            return None

    add = _or_memory("add")
    delete = _or_memory("delete")
    delete_many = _or_memory("delete_many")
    get = _or_memory("get")
    get_many = _or_memory("get_many")
    has_key = _or_memory("has_key")
    incr = _or_memory("incr")
    set = _or_memory("set")
    set_many = _or_memory("set_many")
    touch = _or_memory("touch")
