"""An array counts as one job, which lives as long as any of its members."""

from collections.abc import Iterable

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
