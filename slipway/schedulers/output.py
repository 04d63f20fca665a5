"""Running a scheduler's programs and reading their output, for every scheduler."""

import posixpath
import re
from collections.abc import Iterable

from slipway.model.cluster import Cluster
from slipway.model.command import Command, CommandError, NoAnswer, Result, Run
from slipway.model.session_files import JOB_SCRIPT
from slipway.schedulers.base import JobState, JobStatus

_LIVELIEST_FIRST: tuple[JobState, ...] = ("running", "queued", "held", "unknown", "ended")


def liveliest_first(status: JobStatus) -> int:
    """A key to sort by."""
    return _LIVELIEST_FIRST.index(status.state)


def one_for_each_job(members: Iterable[JobStatus]) -> list[JobStatus]:
    """Of those that share an id, the liveliest."""
    jobs: dict[str, JobStatus] = {}
    for status in sorted(members, key=liveliest_first):
        jobs.setdefault(status.id, status)
    return list(jobs.values())


def why_it_failed(exit_code: int, signal: int) -> str:
    if signal:
        return f"The job was ended by signal {signal}."
    return f"The job ended with exit code {exit_code}." if exit_code else "The job failed."


def program(cluster: Cluster, name: str, folder: str | None = None) -> str:
    """By `bin_overrides`, else in `folder` (by default the cluster's `bin`), else on the path."""
    if override := cluster.section("job", "bin_overrides").get(name):
        return str(override)
    return posixpath.join(str(folder or cluster.section("job").get("bin") or ""), name)


def complaint(answer: Result, name: str) -> str:
    """What the program `name` said when it failed."""
    lines = (answer.stderr.strip() or answer.stdout.strip()).split("\n")
    said = "\n".join(dict.fromkeys(filter(None, lines)))  # one that retries repeats itself
    return said or f"{name} ended with status {answer.status} and said nothing."


def output_of(run: Run, command: Command) -> str:
    """Raises CommandError with the program's own words if it fails."""
    answer = run(command)
    if answer.status != 0:
        raise CommandError(complaint(answer, command.argv[0]))
    return answer.stdout


def without_job_id(answer: Result, name: str, said: str, in_doubt: re.Pattern[str]) -> CommandError:
    """The error for a submission that gave no id. It is NoAnswer where a job may still exist."""
    if answer.status == 0:
        return NoAnswer(f"{name} gave no job id: {said}")
    return failure(answer, said, in_doubt)


def failure(answer: Result, said: str, in_doubt: re.Pattern[str]) -> CommandError:
    """It is NoAnswer where the command may have taken effect all the same."""
    return NoAnswer(said) if answer.status < 0 or in_doubt.search(said) else CommandError(said)


_SCRIPT_PATH = re.compile(rf"/([^/]+)/{re.escape(JOB_SCRIPT)}(?!\S)")


def session_of(command: str) -> str | None:
    """`command` holds the script's path. Empty for another script, and None if it is blank."""
    if not command.strip():
        return None
    found = _SCRIPT_PATH.search(command)
    return found[1] if found else ""
