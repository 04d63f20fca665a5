"""What is kept about each local job: a JSON file, and a pipe that its supervisor listens on.

No process id is kept, since ids are reused. A pipe has a reader just while its supervisor lives.
"""

import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

DEFAULT_FOLDER = "~/.local/state/slipway/jobs"
KEPT_SECONDS = 24 * 3600  # after a job's end
# On the pipe. Any other byte is the number of a signal.
CANCEL = b"\0"
ADD_A_MINUTE = b"\xff"

Ending = Literal["completed", "failed", "cancelled", "time", "node"]


@dataclass(frozen=True)
class JobRecord:
    id: str
    script: str
    seconds: int
    started_at: float
    host: str
    token: str  # in the environment of the job's processes
    ending: Ending | None = None
    exit_code: int | None = None  # negative for a signal


class Records:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def create(self, script: str, seconds: int) -> tuple[JobRecord, int]:
        """A record with the next free id, and its open pipe. It is not saved yet."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        number = max(self._numbers(), default=0) + 1
        while True:
            try:
                os.mkfifo(self._pipe(str(number)), 0o600)
                break
            except FileExistsError:
                number += 1
        pipe = os.open(self._pipe(str(number)), os.O_RDWR | os.O_NONBLOCK)
        host, token = socket.gethostname(), os.urandom(16).hex()
        return JobRecord(str(number), script, seconds, time.time(), host, token), pipe

    def save(self, record: JobRecord) -> None:
        unfinished = self.folder / f"{record.id}.{os.getpid()}"
        unfinished.write_text(json.dumps(asdict(record)))
        unfinished.replace(self._file(record.id))

    def end(self, record: JobRecord, ending: Ending, exit_code: int | None = None) -> JobRecord:
        ended = replace(record, ending=ending, exit_code=exit_code)
        self.save(ended)
        return ended

    def read(self, job_id: str) -> JobRecord | None:
        try:
            return JobRecord(**json.loads(self._file(job_id).read_bytes()))
        except (FileNotFoundError, ValueError):  # a power cut can leave the file empty
            return None

    def __iter__(self) -> Iterator[JobRecord]:
        return filter(None, (self.read(str(number)) for number in sorted(self._numbers())))

    def tell(self, job_id: str, message: bytes = b"") -> bool:
        """Whether the job's supervisor lives."""
        try:
            pipe = os.open(self._pipe(job_id), os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            return False
        with suppress(BrokenPipeError):
            os.write(pipe, message)
        os.close(pipe)
        return True

    def forget_old(self) -> None:
        """The newest stays, so that no id is given twice."""
        for record in list(self)[:-1]:
            with suppress(FileNotFoundError):
                if (
                    record.ending
                    and self._file(record.id).stat().st_mtime < time.time() - KEPT_SECONDS
                ):
                    self._file(record.id).unlink()
                    self._pipe(record.id).unlink()

    def _numbers(self) -> list[int]:
        return [int(path.stem) for path in self.folder.glob("*.pipe") if path.stem.isdecimal()]

    def _file(self, job_id: str) -> Path:
        return self.folder / f"{job_id}.json"

    def _pipe(self, job_id: str) -> Path:
        return self.folder / f"{job_id}.pipe"
