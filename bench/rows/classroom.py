"""Fifty users typing at once, beside one at the same pace. The client shares the two cores.

It is measured on `slipway serve`, and as a site would run: a web process for each core, and Redis.
Here everyone maps to one Unix account, so each user opens a copy of the app. That gives each a
sandbox of their own, as at a site. Any failed or wrong preview fails the row.
"""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

from bench.catalog import own_app, publish
from bench.clusters import ListedSlurm
from bench.run import Run
from bench.served import served, web_processes
from bench.table import Figure, Line
from bench.timing import milliseconds, repeated
from bench.visitor import OpenForm, Visitor

_CORES = 2
_CHANGES_A_SECOND = 3


def measure(run: Run) -> Iterator[Line]:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:_CORES])
    ListedSlurm(run)
    names = [f"researcher{number}" for number in range(run.count(50))]
    for name in names:
        publish(own_app("erb"), name)
    with served(run) as portal:
        yield _line(run, names, portal.port, "`slipway serve`")
    with web_processes(run, _CORES) as port:
        yield _line(run, names, port, f"`slipway web --processes {_CORES}` with Redis")


def _line(run: Run, names: list[str], port: int, server: str) -> Line:
    forms = [OpenForm(Visitor(port, name), name) for name in names]
    for form in forms:
        repeated(form.type, 5)
    type_on = partial(_type_on, seconds=run.count(15))
    alone = _type_on(forms[0], 0, run.count(10))
    with ThreadPoolExecutor(len(forms)) as users:
        together = list(chain.from_iterable(users.map(type_on, forms, range(len(forms)))))
    alone += _type_on(forms[0], 1, run.count(10))  # on both sides, as the machine's speed drifts
    what = f"{len(forms)} users typing {_CHANGES_A_SECOND} changes a second, no error, {server}"
    return Line(Figure(what, together), Figure("one user", alone))


def _type_on(form: OpenForm, seed: int, seconds: int) -> list[float]:
    """One change at a random moment of every third of a second. A late answer delays the next."""
    chance, start, samples = random.Random(seed), time.monotonic(), []
    for number in range(seconds * _CHANGES_A_SECOND):
        due = start + (number + chance.random()) / _CHANGES_A_SECOND
        time.sleep(max(0, due - time.monotonic()))
        samples.append(milliseconds(form.type))
    return samples
