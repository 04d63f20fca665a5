"""A real `slipway serve` on the row's data folder."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

import psutil

from bench.run import Run
from portal.clusters.models import StoredInventory
from slipway.limits import MB
from tests.services.portal import Portal, wait_for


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
