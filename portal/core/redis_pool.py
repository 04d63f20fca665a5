"""Django makes its cache anew for each request's context, which would open a new connection."""

from functools import cache
from typing import Any

from redis import ConnectionPool


class SharedPool(ConnectionPool):
    @classmethod
    def from_url(cls, url: str, **options: Any) -> Any:
        return _pool(url, **options)


_pool = cache(ConnectionPool.from_url)
