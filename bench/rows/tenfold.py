"""Ten times the usual size. Memory is Python's peak while the work is done, by tracemalloc.

All but the previews is measured inside the portal's process, where no HTTP dilutes the growth.
"""

import tracemalloc
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from apps_catalog import models
from bench import crowd
from bench.catalog import own_app, publish, with_fields, with_options
from bench.clusters import ListedSlurm
from bench.run import Run
from bench.served import served
from bench.table import Figure, Line, Target
from bench.timing import Work, in_turns
from bench.visitor import OpenForm, Visitor, page, signed_in
from portal.clusters.models import StoredInventory
from portal.clusters.refresh import refresh_inventory
from portal.clusters.surroundings import renderer
from portal.core.site import current_site
from portal.sessions.worker.poll import poll_jobs
from slipway.model.app import App
from slipway.model.limits import KB

_ALL, _ONE = Target("at most", 12), Target("at most", 2)
_PREVIEW = "A preview over HTTP"
_Works = dict[str, tuple[Work, Target]]


def measure(run: Run) -> Iterator[Line]:
    ListedSlurm(run)
    polled = {jobs: ListedSlurm(run, f"jobs{jobs}") for jobs in (500, 5000)}
    for nodes in (1000, 10_000):
        ListedSlurm(run, f"nodes{nodes}", nodes)
    with closing(renderer()):
        yield from _compare(run, "nodes", 1000, _nodes)
        with served(run) as portal:
            form = partial(_form, Visitor(portal.port))
            yield from _compare(run, "fields", 20, partial(form, with_fields))
            yield from _compare(run, "options", 1000, partial(form, with_options))
        yield from _compare(run, "apps", 30, _apps)
        yield from _compare(run, "sessions", 500, _sessions)
        yield from _compare(run, "sessions", 500, partial(_poll, polled))


def _compare(run: Run, noun: str, usual: int, works_at: Callable[[int], _Works]) -> Iterator[Line]:
    """The smaller size stays in a copy of the database, so that the two can take turns."""
    small, copy = works_at(usual), _copy_of_database(run)
    for what, (work, target) in works_at(10 * usual).items():
        both: list[Work] = [partial(_in_database, copy, small[what][0]), work]
        usual_times, times = in_turns(run.count(11), *both)
        usual_peak, peak = map(_peak, both)
        name, beside = f"{what}, {10 * usual:,} {noun}", f"{usual:,} {noun}"
        yield Line(Figure(name, times), Figure(beside, usual_times), target)
        if what != _PREVIEW:
            memory = Figure(f"{name}: memory", [peak], "kB")
            yield Line(memory, Figure(beside, [usual_peak], "kB"), target)


def _copy_of_database(run: Run) -> BaseDatabaseWrapper:
    copy = connection.copy()
    copy.settings_dict["NAME"] = path = str(run.folder / f"{uuid.uuid4()}.sqlite3")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [path])
    return copy


def _in_database(database: BaseDatabaseWrapper, work: Work) -> None:
    usual, connections[DEFAULT_DB_ALIAS] = connections[DEFAULT_DB_ALIAS], database
    try:
        work()
    finally:
        connections[DEFAULT_DB_ALIAS] = usual


def _peak(work: Work) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / KB


def _form(visitor: Visitor, app_of: Callable[[int], App], size: int) -> _Works:
    slug = publish(app_of(size), f"form{size}").app.slug
    return {
        "Opening a form": (page(signed_in("researcher"), f"/apps/{slug}/"), _ALL),
        _PREVIEW: (OpenForm(visitor, slug).type, _ALL),
    }


def _nodes(size: int) -> _Works:
    def refresh() -> None:
        StoredInventory.objects.update(due_at=0)
        refresh_inventory(current_site().clusters[f"nodes{size}"])

    return {"Reading an inventory": (refresh, _ALL)}


def _apps(size: int) -> _Works:
    app, client = own_app("erb"), signed_in("researcher")
    for number in range(models.App.objects.count(), size):
        slug = publish(app, f"app{number}").app.slug
    return {
        "The Catalog": (page(client, "/"), _ALL),
        "One app's form": (page(client, f"/apps/{slug}/"), _ONE),
    }


def _sessions(size: int) -> _Works:
    sessions = crowd.grow_to(size, publish(own_app("erb")))
    own = page(signed_in(sessions[0].user.username), sessions[0].get_absolute_url())
    return {
        "The admins' list": (page(signed_in("admin", is_superuser=True), "/sessions/all/"), _ALL),
        "One session's page": (own, _ONE),
    }


def _poll(clusters: dict[int, ListedSlurm], size: int) -> _Works:
    name = f"jobs{size}"
    clusters[size].list_as_running(crowd.grow_to(size, publish(own_app("erb")), name))
    return {"A poll": (partial(poll_jobs, name), _ALL)}
