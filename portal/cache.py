"""Redis as a cache that may be away: previews and launches go on from this process's memory."""

from collections.abc import Callable
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis.exceptions import RedisError

_memory = LocMemCache("while-redis-is-away", {})


def _or_memory(name: str) -> Callable[..., Any]:
    def method(self: RedisCache, *args: Any, **kwargs: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *args, **kwargs)
        except RedisError:
            return getattr(_memory, name)(*args, **kwargs)

    return method


class RedisOrMemory(RedisCache):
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
