import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import pytest

from portal.launch import waiting_line
from portal.launch.waiting_line import PutOff, WaitingLine


@pytest.fixture(autouse=True)
def _no_time_passes(monkeypatch):
    monkeypatch.setattr(waiting_line, "PATIENCE_SECONDS", 600)
    monkeypatch.setattr(waiting_line, "_LOOK_SECONDS", 600)


class Crowd:
    def __init__(self, threads=8):
        self.line = WaitingLine(threads)
        self.started, self.put_off, self.tasks, self._done = [], [], {}, {}

    async def arrive(self, name, form=None, **how):
        self._done[name] = asyncio.Event()
        self.tasks[name] = asyncio.create_task(self._ask(name, form, how))
        await self.settle()

    async def finish(self, name):
        self._done[name].set()
        await self.settle()

    async def settle(self):
        for _ in range(10):
            await asyncio.sleep(0)

    async def _ask(self, name, form, how):
        try:
            async with self.line.turn(form, **how):
                self.started.append(name)
                await self._done[name].wait()
        except PutOff:
            self.put_off.append(name)


def run(story):
    crowd = Crowd(threads=4)
    with ThreadPoolExecutor(1) as thread:  # the browser's fixtures keep a loop in this one
        thread.submit(asyncio.run, story(crowd)).result()
    return crowd.started, crowd.put_off


def test_a_newer_preview_takes_the_place_of_its_forms_older_one():
    async def story(crowd):
        for name, form in (("a", 1), ("old", 3), ("other", 4), ("new", 3)):
            await crowd.arrive(name, form)
        await crowd.finish("a")

    assert run(story) == (["a", "new"], ["old"])


@pytest.mark.parametrize(
    ("seconds", "order"), [(600, ["preview", "page"]), (0, ["page", "preview"])]
)
def test_a_page_gives_way_to_later_previews_but_only_for_a_time(monkeypatch, seconds, order):
    monkeypatch.setattr(waiting_line, "_GIVES_WAY_SECONDS", seconds)

    async def story(crowd):
        await crowd.arrive("a")
        await crowd.arrive("page", gives_way=True)
        await crowd.arrive("preview", 1)
        await crowd.finish("a")
        await crowd.finish(crowd.started[-1])

    assert run(story) == (["a", *order], [])


def test_only_previews_are_put_off_for_having_waited(monkeypatch):
    monkeypatch.setattr(waiting_line, "PATIENCE_SECONDS", 0)

    async def story(crowd):
        for name, form in (("a", 1), ("preview", 2), ("launch", None)):
            await crowd.arrive(name, form)
        await crowd.finish("a")

    assert run(story) == (["a", "launch"], ["preview"])


def test_slow_requests_let_others_by_but_leave_threads_for_other_pages(monkeypatch):
    monkeypatch.setattr(waiting_line, "_LOOK_SECONDS", 0)
    monkeypatch.setattr(waiting_line, "_MOST_LOOKS", 0)

    async def story(crowd):
        for name in "abcdef":
            await crowd.arrive(name)
        await crowd.finish("b")

    assert run(story) == (list("abcde"), [])


@pytest.mark.parametrize(("cpu_seconds", "started"), [(0, "abc"), (1, "a")])
def test_nobody_is_let_by_a_request_that_is_slow_because_the_process_is_busy(
    monkeypatch, cpu_seconds, started
):
    monkeypatch.setattr(waiting_line, "_LOOK_SECONDS", 0)
    monkeypatch.setattr(waiting_line, "_MOST_LOOKS", 1000)
    clock = SimpleNamespace(process_time=count(step=cpu_seconds).__next__)
    monkeypatch.setattr(waiting_line, "time", clock)

    async def story(crowd):
        for name in "abc":
            await crowd.arrive(name)
        assert crowd.started == list(started)

    run(story)


def test_a_request_that_is_cancelled_gives_up_its_place():
    async def story(crowd):
        for name in "abcd":
            await crowd.arrive(name)
        for name in "ba":
            crowd.tasks[name].cancel()
        await crowd.settle()

    assert run(story) == (["a", "c"], [])
