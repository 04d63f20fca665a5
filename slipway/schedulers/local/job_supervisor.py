"""The process that runs one local job, holds it to its time limit and ends all that it started."""

import ctypes
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import psutil

from slipway.schedulers.local.records import ADD_A_MINUTE, CANCEL, Ending, JobRecord, Records

GRACE_SECONDS = 10  # between TERM and KILL
_TOKEN_VARIABLE = "SLIPWAY_JOB_TOKEN"
_PR_SET_CHILD_SUBREAPER = 36


class Supervisor:
    def __init__(self, records: Records, record: JobRecord, pipe: int) -> None:
        self.records = records
        self.record = record
        self.pipe = pipe

    def start(self, argv: Sequence[str], folder: str, streams: Sequence[int]) -> None:
        # Orphans now come to this process, so a daemon of the job stays among its descendants.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        signal.set_wakeup_fd(self.pipe, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        self.records.save(self.record)
        own = {"JOB_ID": self.record.id, _TOKEN_VARIABLE: self.record.token}
        try:
            self._script = subprocess.Popen(
                argv,
                cwd=folder,
                env={**os.environ, **own},
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                start_new_session=True,
            )
        except OSError:
            self.records.end(self.record, "failed")
            raise

    def watch(self) -> None:
        ending, exit_code = self._wait()
        _end_all(self._descendants)
        self.records.end(self.record, ending, exit_code)

    def _wait(self) -> tuple[Ending, int | None]:
        began = time.monotonic()
        while (left := began + self.record.seconds - time.monotonic()) > 0:
            is_ready = select.select([self.pipe], [], [], min(left, 3600))[0]
            news = os.read(self.pipe, 4096) if is_ready else b""
            if (exit_code := self._reap()) is not None:
                return ("failed" if exit_code else "completed"), exit_code
            if CANCEL in news:
                return "cancelled", None
            if signal.SIGTERM in news:
                return "node", None
            if added := 60 * news.count(ADD_A_MINUTE):
                self.record = replace(self.record, seconds=self.record.seconds + added)
                self.records.save(self.record)
        return "time", None

    def _reap(self) -> int | None:
        """The script's exit code, if it is among the children that have just ended."""
        exit_code = None
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._script.pid:
                    exit_code = os.waitstatus_to_exitcode(ended[1])
        return exit_code

    def _descendants(self) -> list[psutil.Process]:
        self._reap()
        return psutil.Process().children(recursive=True)


def end_unsupervised(record: JobRecord) -> None:
    """Nothing holds a job to its limit once its supervisor has been killed."""

    def marked() -> list[psutil.Process]:
        return [
            process
            for process in psutil.process_iter(["environ"], ad_value={})
            if (process.info["environ"] or {}).get(_TOKEN_VARIABLE) == record.token
        ]

    _end_all(marked)


def _end_all(remaining: Callable[[], list[psutil.Process]]) -> None:
    _signal(remaining(), signal.SIGTERM)
    began = time.monotonic()
    while (processes := remaining()) and (waited := time.monotonic() - began) < 2 * GRACE_SECONDS:
        if waited > GRACE_SECONDS:
            _signal(processes, signal.SIGKILL)
        time.sleep(0.05)


def _signal(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)  # psutil checks that the id has not been reused
