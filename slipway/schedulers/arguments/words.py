"""Building a command from a job, so that each word remembers what made it."""

from collections.abc import Callable, Mapping
from typing import Any

from slipway.model.diagnostics import NOWHERE, Origin
from slipway.model.job import Job, Word


class Words(list[Word]):
    def __init__(self, job: Job, program: str | None = None) -> None:
        super().__init__([Word(program)] if program else [])
        self.job = job

    @property
    def argv(self) -> tuple[str, ...]:
        return tuple(word.text for word in self)

    def option(self, flag: str, key: str, spell: Callable[[Any], str] = str) -> None:
        """`flag` and the value of this `script` key, if the job sets it."""
        if (value := getattr(self.job, key)) is not None:
            self.made_by(key, flag, spell(value))

    def made_by(self, path: str, *texts: str) -> None:
        """Words that come from this dotted path under `script`, or from the nearest above it."""
        self.extend(Word(text, origin_of(self.job, path)) for text in texts)

    def added(self, because: str, *texts: str) -> None:
        """Words of Slipway's or the cluster file's own."""
        self.extend(Word(text, Origin(added_because=because)) for text in texts)

    def output(self, flag: str) -> None:
        """`flag` and the job's `output_path`, or else the session's log."""
        if self.job.output_path is None:
            self.added("The session's card shows this log.", flag, self.job.log_path)
        self.option(flag, "output_path")

    def native(self) -> None:
        """The job's `native`, if that is a list."""
        if self.job.native and not isinstance(self.job.native, Mapping):
            self.extend(self.job.native)


def origin_of(job: Job, path: str) -> Origin:
    while path and path not in job.origins:
        path = path.rpartition(".")[0]
    return job.origins.get(path, NOWHERE)
