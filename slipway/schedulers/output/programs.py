"""Finding a scheduler's programs, and reading what they answered."""

import posixpath
import re

from slipway.model.cluster import Cluster
from slipway.model.command import Command, CommandError, NoAnswer, Result, Run


def program(cluster: Cluster, name: str, folder: str | None = None) -> str:
    """By `bin_overrides`, else in `folder` (by default the cluster's `bin`), else on the path."""
    if override := cluster.section("job", "bin_overrides").get(name):
        return str(override)
    return posixpath.join(str(folder or cluster.section("job").get("bin") or ""), name)


def complaint(answer: Result, name: str) -> str:
    """What the program `name` said when it failed."""
    said = answer.stderr.strip() or answer.stdout.strip()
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
    return NoAnswer(said) if answer.status < 0 or in_doubt.search(said) else CommandError(said)
