"""Slipway's real servers, on the row's data folder."""

import io
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

import psutil

from bench.run import Run
from portal.clusters.models import StoredInventory
from slipway.model.limits import MB
from tests.services.portal import Portal
from tests.services.ports import free_port
from tests.services.redis import Redis
from tests.services.waiting import wait_for


@contextmanager
def served(run: Run, **environment: str) -> Iterator[Portal]:
    """It has read each cluster's inventory, so previews say whether a job will run."""
    portal = Portal(run.folder, environment=environment)
    stored = StoredInventory.objects.exclude(taken_at=None)
    try:
        portal.start()
        wait_for(lambda: stored.count() >= len(list(run.clusters.iterdir())), "the inventories")
        yield portal
    except Exception:
        print(portal.log, file=sys.stderr)
        raise
    finally:
        with redirect_stdout(io.StringIO()):
            portal.close()


@contextmanager
def redis_url() -> Iterator[str]:
    redis = Redis().start()
    try:
        yield redis.url
    finally:
        redis.kill()


@contextmanager
def web_processes(run: Run, count: int) -> Iterator[int]:
    """The port of a site's `slipway web`, with a Redis of its own."""
    port = free_port()
    with redis_url() as url:
        portal = Portal(run.folder, environment={"REDIS_URL": url})
        with portal.spawn("web", "--port", port, "--processes", count) as web:
            try:
                wait_for(lambda: listens(port), "slipway web")
                yield port
            finally:
                web.terminate()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def processes_of(portal: Portal) -> list[psutil.Process]:
    supervisor = psutil.Process(portal.process.pid)
    return [supervisor, *supervisor.children(recursive=True)]


def megabytes(processes: list[psutil.Process]) -> float:
    """Proportional set size: a page that they share counts once."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / MB
