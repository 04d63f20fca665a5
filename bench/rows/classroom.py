"""A class opens one form and types. The client shares the two cores.

A failed or wrong preview fails the row. One that is put off is sent again, as the page does, and
its time runs until it is answered.
"""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from django.urls import reverse

from bench.hall import CORES, enrol
from bench.run import Run
from bench.served import served, web_processes
from bench.table import Figure, Line, Target
from bench.timing import Work, milliseconds
from bench.visitor import Busy, OpenForm, Visitor

_PAUSE_SECONDS = 3
_RECOVERY_SECONDS = 2
_SITE = "a site with two web processes"


@dataclass
class _Lesson:
    """Users arrive evenly within `seconds`, and all type until twice that has passed."""

    port: int
    names: list[str]
    seconds: int
    previews: list[float] = field(default_factory=list)
    openings: list[float] = field(default_factory=list)
    put_off: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._visitors = [Visitor(self.port, name) for name in self.names]

    def hold(self) -> None:
        attend = partial(self._attend, time.monotonic())
        with ThreadPoolExecutor(len(self.names)) as users:
            list(users.map(attend, range(len(self.names))))

    def _attend(self, start: float, number: int) -> None:
        chance, end = random.Random(number), start + 2 * self.seconds
        due = start + self.seconds * number / len(self.names)
        time.sleep(max(0, due - time.monotonic()))
        began = time.monotonic()
        form = OpenForm(self._visitors[number], self.names[number])
        self.openings.append((time.monotonic() - began) * 1000)
        while (due := max(due + _PAUSE_SECONDS * chance.uniform(0.5, 1.5), time.monotonic())) < end:
            time.sleep(max(0, due - time.monotonic()))
            self.previews.append(milliseconds(partial(self._type, form, chance, end)))

    def _type(self, form: OpenForm, chance: random.Random, end: float) -> None:
        while time.monotonic() < end:
            with suppress(Busy):
                form.type()
                return
            self.put_off.append(form.session_id)
            time.sleep(max(0, min(0.5 + chance.random(), end - time.monotonic())))


def measure(run: Run) -> Iterator[Line]:
    names, seconds = enrol(run, run.count(900)), run.count(30)
    third = len(names) // 3
    with served(run) as portal:
        yield from _class(
            run, _Lesson(portal.port, names[: third // 3], seconds), "`slipway serve`"
        )
    with web_processes(run, CORES) as port:
        yield from _class(run, _Lesson(port, names[:third], seconds), _SITE)
    with web_processes(run, CORES) as port:
        yield from _overload(run, _Lesson(port, names, seconds))


def _class(run: Run, lesson: _Lesson, server: str) -> Iterator[Line]:
    form = OpenForm(Visitor(lesson.port, lesson.names[0]), lesson.names[0])
    alone = _paced(form.type, run.count(40))
    lesson.hold()
    alone += _paced(form.type, run.count(40))  # on both sides, as the machine's speed drifts
    what = f"{len(lesson.names)} users, a change every {_PAUSE_SECONDS} s, {server}"
    yield Line(
        Figure(f"{what}; {len(lesson.put_off)} put off", lesson.previews),
        Figure("one user", alone),
        Target("at most", 5, "p95"),
    )
    yield Line(Figure(f"Opening the form, for each of those {len(lesson.names)}", lesson.openings))


def _overload(run: Run, lesson: _Lesson) -> Iterator[Line]:
    bystander = Visitor(lesson.port, "bystander")
    look = partial(bystander.get, reverse("sessions:list"))
    form = OpenForm(bystander, lesson.names[0])
    idle, alone = _paced(look, run.count(40)), _paced(form.type, run.count(40))
    with ThreadPoolExecutor(1) as thread:
        held = thread.submit(lesson.hold)
        crowded: list[float] = []
        while not (crowded and held.done()):
            crowded += _paced(look, 1)
        held.result()
    time.sleep(_RECOVERY_SECONDS)
    after = _paced(form.type, run.count(20))
    load = f"{len(lesson.names)} users: {len(lesson.previews):,} changes"
    yield Line(
        Figure(f"Sessions page beside {load}, {len(lesson.put_off):,} put off", crowded),
        Figure("an idle portal", idle),
        Target("at most", 5),
    )
    yield Line(
        Figure(f"A preview from {_RECOVERY_SECONDS} s after that load", after),
        Figure("before it", alone),
        Target("at most", 1.5),
    )


def _paced(work: Work, count: int) -> list[float]:
    samples = []
    for _ in range(count):
        samples.append(milliseconds(work))
        time.sleep(0.1)
    return samples
