"""A follow-on job: the scheduler starts it once an earlier one has ended."""

from dataclasses import replace
from typing import NamedTuple

from slipway.model.diagnostics import Diagnostic, Origin, Refused
from slipway.model.job import Word
from slipway.schedulers.base import Scheduler, Submission


class EarlierJob(NamedTuple):
    cluster: str
    id: str


def following(earlier: EarlierJob, submission: Submission, scheduler: Scheduler) -> Submission:
    """Raises `Refused`."""
    command, verdict = submission.command, submission.verdict
    assert command
    if scheduler.cluster.id != earlier.cluster:
        raise _refused(f"Job {earlier.id} is on another cluster, so this one cannot wait for it.")
    if not (options := scheduler.options_to_follow(command.argv, earlier.id)):
        raise _refused(f"This job cannot be made to wait for job {earlier.id}.")
    why = Origin(added_because=f"It starts once job {earlier.id} has ended.")
    program, *rest = submission.words
    words = (program, *(Word(text, why) for text in options), *rest)
    if verdict and verdict.fits:
        wait = f"job {earlier.id} must end first"
        verdict = replace(verdict, wait=wait, starts_at=None, about=())
    argv = (command.argv[0], *options, *command.argv[1:])
    return replace(submission, command=replace(command, argv=argv), words=words, verdict=verdict)


def _refused(message: str) -> Refused:
    fix = "Launch it from the catalog once that job has ended."
    return Refused(Diagnostic("no-follow-on", "error", message, fix))
