"""The database, the runner and name look-ups block, so the proxy calls them in threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import close_old_connections

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")
_THREADS = ThreadPoolExecutor(32, "proxy")  # enough for some to hang on a slow home folder


async def in_thread(
    work: Callable[_Arguments, _Answer], *args: _Arguments.args, **kwargs: _Arguments.kwargs
) -> _Answer:
    def run() -> _Answer:
        close_old_connections()
        return work(*args, **kwargs)

    return await asyncio.get_running_loop().run_in_executor(_THREADS, run)
