"""What every scheduler provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from slipway.cluster import Cluster
from slipway.command import Command, Result, Run
from slipway.diagnostics import Diagnostic
from slipway.inventory import Inventory
from slipway.job import Job, Word
from slipway.request import Request, Verdict

JobState = Literal["queued", "held", "running", "ended", "unknown"]
Ending = Literal["completed", "failed", "cancelled", "time", "memory", "node"]


@dataclass(frozen=True, slots=True)
class Submission:
    command: Command | None  # None only where no command can be made at all
    words: tuple[Word, ...] = ()  # `command.argv`, each with what made it
    request: Request | None = None
    verdict: Verdict | None = None  # only with an inventory
    diagnostics: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True, slots=True)
class JobStatus:
    id: str
    state: JobState
    session_id: str | None = None  # read from where an app cannot override it
    reason: str = ""  # why it waits, or why it ended, in plain words
    ending: Ending | None = None
    exit_code: int | None = None
    hosts: tuple[str, ...] = ()
    seconds_left: int | None = None
    given: Request | None = None  # the resources that it holds
    owner: str | None = None  # its Unix user, where the scheduler lists one

    def may_be_of(self, session_id: str) -> bool:
        """The same id is no proof: a scheduler that has lost its state gives it out again."""
        return self.session_id in (None, session_id)


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of `slipway doctor`."""

    ok: bool
    text: str
    cure: str = ""


class Scheduler(ABC):
    """Methods that take `run` raise CommandError rather than give a partial answer."""

    id: ClassVar[str]
    title: ClassVar[str]
    queue_word: ClassVar[str] = "Queue"
    slots_word: ClassVar[str] = "Number of nodes"  # the label of bc_num_slots

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster

    def native_for_slots(self, count: int) -> list[Any] | dict[str, Any] | None:
        """What bc_num_slots puts under `native`."""
        return None

    def native_for_nodes(self, count: int) -> list[Any] | dict[str, Any] | None:
        """What bc_num_nodes puts under `native`."""
        return self.native_for_slots(count)

    @abstractmethod
    def submission(self, job: Job, inventory: Inventory | None) -> Submission:
        """The command for this job, with its mistakes. It runs at every keystroke."""

    @abstractmethod
    def job_id(self, answer: Result) -> str:
        """Raises CommandError with the scheduler's words for a refusal, NoAnswer if in doubt."""

    @abstractmethod
    def jobs(self, run: Run, users: Sequence[str]) -> list[JobStatus]:
        """These users' jobs, in one call. A job that is left out is not known to have ended."""

    @abstractmethod
    def job(self, run: Run, job_id: str) -> JobStatus | None:
        """One job, asked as its owner. None where the scheduler says that it has no such job."""

    @abstractmethod
    def cancel(self, run: Run, job_id: str) -> None:
        """A job that has already ended is no error."""

    @abstractmethod
    def inventory(self, run: Run) -> Inventory:
        """Queues and nodes, the same for every user."""

    def accounts(self, run: Run, user: str) -> Mapping[str, tuple[str, ...]] | None:
        """The user's accounts, each with its QoS. None where the scheduler keeps no list."""
        return None

    def ask(self, run: Run, command: Command, script: str) -> Finding | None:
        """The scheduler's own verdict, with nothing queued or staged. None if it has no way."""
        return None

    def wanted_by(self, request: Request, command: Command) -> tuple[str, ...]:
        """What this job needs nodes to offer, as `examine` takes it."""
        return request.features

    def examine(self, run: Run, user: str, wanted: Sequence[str] = ()) -> list[Finding]:
        """Whether `user` sees all jobs, and nodes offer the `wanted` resources or attributes."""
        return []
