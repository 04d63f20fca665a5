"""Forks the portal's processes, restarts those that die, and stops them all together."""

import atexit
import ctypes
import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.db import connections

logger = logging.getLogger(__name__)

_PR_SET_PDEATHSIG = 1
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 8
_LONGEST_PAUSE_SECONDS = 30

Work = Callable[[], object]


def fork(name: str, work: Work) -> BaseProcess:
    """A child shares what is already imported, so it starts at once and costs little memory."""
    connections.close_all()
    gc.freeze()  # or the child's collector would touch, and so copy, every shared page
    process = multiprocessing.get_context("fork").Process(
        target=_as_child, args=(os.getpid(), work), name=name
    )
    process.start()
    return process


def exit_on_signals() -> None:
    """By an exception, so that cleaning up is done and a worker finishes its tasks at hand."""
    _on_stop_signals(lambda *_: sys.exit())


def _on_stop_signals(handler: Callable[[int, object], None]) -> None:
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            signal.signal(number, handler)


def _as_child(parent: int, work: Work) -> None:
    os.setsid()  # Ctrl-C goes to the supervisor alone, which stops things in order
    exit_on_signals()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # it died before that took effect
        return
    atexit._clear()  # the parent's; and multiprocessing would not run the child's own
    try:
        work()
    finally:
        atexit._run_exitfuncs()


@dataclass
class _Supervised:
    name: str
    work: Work
    process: BaseProcess | None = None
    started: float = 0.0
    due: float = 0.0
    pause: float = 0.25

    def keep_running(self) -> None:
        now = time.monotonic()
        if self.process and not self.process.is_alive():
            ran_well = now - self.started > _LONGEST_PAUSE_SECONDS
            self.pause = 0.5 if ran_well else min(self.pause * 2, _LONGEST_PAUSE_SECONDS)
            message = "The %s ended with status %s, and starts again in %g s."
            logger.error(message, self.name, self.process.exitcode, self.pause)
            self.process, self.due = None, now + self.pause
        if not self.process and now >= self.due:
            self.process, self.started = fork(self.name, self.work), now


def supervise(works: Mapping[str, Work], *, once: Work | None = None) -> None:
    """Returns when a signal has stopped them all. `once` runs beside them and is not restarted."""
    signals: list[int] = []
    _on_stop_signals(lambda number, _: signals.append(number))
    supervised = [_Supervised(name, work) for name, work in works.items()]
    try:
        if once:
            fork("start", once)
        while not signals:
            for each in supervised:
                each.keep_running()
            wait([child.sentinel for child in multiprocessing.active_children()], timeout=0.25)
    finally:
        _stop_children(impatient=lambda: len(signals) > 1)


def _stop_children(impatient: Callable[[], bool]) -> None:
    for child in multiprocessing.active_children():
        child.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    while multiprocessing.active_children() and time.monotonic() < deadline and not impatient():
        time.sleep(0.02)
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
