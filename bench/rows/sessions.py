"""Calls and queries, counted inside the portal: every tab refreshes once, then a poll runs."""

from collections.abc import Iterator

from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps_catalog.models import AppVersion
from bench import crowd
from bench.catalog import own_app, publish
from bench.clusters import ListedSlurm
from bench.run import Run
from bench.table import Figure, Line, Target
from bench.timing import milliseconds
from bench.visitor import page, signed_in
from portal.sessions.models import Session, State
from portal.sessions.worker.poll import poll_jobs


def measure(run: Run) -> Iterator[Line]:
    slurm, version = ListedSlurm(run), publish(own_app("erb"))
    few, many = (_counts(slurm, version, tabs) for tabs in (5, max(5, run.count(500))))
    targets = (Target("at most", 1), Target("at most", 1, "p95"), None)
    yield from map(Line, many, few, targets)


def _counts(slurm: ListedSlurm, version: AppVersion, tabs: int) -> list[Figure]:
    sessions = crowd.grow_to(tabs * crowd.SESSIONS_PER_USER, version)
    slurm.list_as_running(sessions)
    poll_jobs("slurm")
    calls_before, queries, times = slurm.calls, [], []
    for number in range(tabs):
        refresh = page(signed_in(f"researcher{number}"), "/sessions/", {"HX-Request": "true"})
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as captured:
            times.append(milliseconds(refresh))
        queries.append(len(captured))
    poll_jobs("slurm")
    if Session.objects.exclude(state=State.RUNNING, hosts=["n1"]).exists():
        raise RuntimeError("The poll did not find every job.")
    size = f"{len(sessions):,} live sessions, {tabs} tabs"
    return [
        Figure(f"Scheduler calls per poll: {size}", [slurm.calls - calls_before], ""),
        Figure(f"Queries per page: {size}", queries, ""),
        Figure(f"Refreshing a tab of ten cards: {size}", times),
    ]
