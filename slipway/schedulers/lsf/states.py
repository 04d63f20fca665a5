"""Jobs' states, from the JSON of bjobs."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from slipway.model.command import CommandError
from slipway.model.request import Request
from slipway.schedulers.base import Ending, JobStatus
from slipway.schedulers.output import one_for_each_job, session_of, why_it_failed

FIELDS = "jobid stat user exec_host pend_reason exit_code exit_reason time_left command"
Record = Mapping[str, str]

_WAITING = "The job waits for its turn."
_REASONS = (
    (r"New job is waiting", _WAITING),
    (r"specified start time", "The job waits for its start time."),
    (r"invalid or never satisfied", "The job depends on another in a way that can never be met."),
    (r"dependency condition", "The job waits for another job."),
    (r"user.* (slot|job) limit|limit defined on user", "Your other jobs have used up a quota."),
    (r"queue.* (slot|job) limit|limit defined on queue", "The queue runs as many jobs as it may."),
    (r"queue is inactivated|time windows", "The queue starts no jobs just now."),
    (r"reserving resource \((\w+)\)", "The job waits for a node with enough {}."),
    (r"Not enough (job slot|processors|hosts)|slot limit", "The job waits for enough free cores."),
    (r"resource requirements? not satisfied", "No free node has what the job asks for."),
)
# Some versions give LSF's name for the reason, and some only its sentence.
_ENDINGS: tuple[tuple[str, Ending], ...] = (
    (r"TERM_RUNLIMIT|run time limit", "time"),
    (r"TERM_MEMLIMIT|TERM_SWAP|(memory|swap) usage limit", "memory"),
    (r"TERM_(FORCE_)?(OWNER|ADMIN)|killed by (owner|root|.*administrator)", "cancelled"),
    (r"TERM_ZOMBIE|TERM_REMOVE_HUNG_JOB|LSF is not available", "node"),
)


def read_records(listing: str) -> list[Record]:
    """While mbatchd is slow, bjobs prints lines of its own before the JSON."""
    try:
        records = json.loads(listing[listing.index("{") :], strict=False)["RECORDS"]
        return [{key: str(value) for key, value in each.items()} for each in records]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise CommandError(f"bjobs gave no list of jobs: {listing.strip()[:200]}") from None


def read_jobs(records: Iterable[Record]) -> list[JobStatus]:
    """An array has a record for each member."""
    return one_for_each_job(map(_status, records))


def _status(record: Record) -> JobStatus:
    # A script's path that needs quotes ends in one.
    session_id = session_of(record.get("COMMAND", "").replace("'", " ").strip("-"))
    cores = _cores_by_host(record.get("EXEC_HOST", ""))
    job = JobStatus(
        record.get("JOBID", ""), "unknown", session_id, hosts=tuple(cores), owner=record.get("USER")
    )
    match record.get("STAT"):
        case "PEND" | "WAIT" | "PROV" | "FWD_PEND":
            return replace(job, state="queued", reason=_why_it_waits(record.get("PEND_REASON", "")))
        case "PSUSP":
            return replace(job, state="held", reason="The job is held until bresume releases it.")
        case "USUSP" | "SSUSP":
            return replace(job, state="held", reason="The job is suspended.")
        case "RUN":
            left = re.match(r"(\d{1,9}):(\d\d?)\b", record.get("TIME_LEFT", ""))
            seconds = int(left[1]) * 3600 + int(left[2]) * 60 if left else None
            given = Request(nodes=len(cores), cores=sum(cores.values())) if cores else None
            return replace(job, state="running", seconds_left=seconds, given=given)
        case "DONE":
            return replace(job, state="ended", ending="completed", exit_code=0)
        case "EXIT":
            return _exited(job, record)
        case "ZOMBI":
            return replace(job, state="ended", ending="node")
        case "UNKWN":
            return replace(job, reason="LSF has lost touch with the job's node.")
    return replace(job, reason=f"LSF gives the job's state as {record.get('STAT')}.")


def _cores_by_host(text: str) -> dict[str, int]:
    """From 4*node1:2*node2, or node1:node1."""
    cores: dict[str, int] = {}
    for count, host in re.findall(r"(?:(\d{1,9})\*)?([^:*\s]+)", text.strip("-")):
        cores[host] = cores.get(host, 0) + int(count or 1)
    return cores


def _why_it_waits(said: str) -> str:
    for pattern, reason in _REASONS:
        if found := re.search(pattern, said, re.IGNORECASE):
            return reason.format(*found.groups())
    said = said.strip("-; ")
    return f"{_WAITING} LSF says: {said}" if said else _WAITING


def _exited(job: JobStatus, record: Record) -> JobStatus:
    digits = re.fullmatch(r"\d{1,9}", record.get("EXIT_CODE", ""), re.ASCII)
    code, said = int(digits[0]) if digits else None, record.get("EXIT_REASON", "").strip("- ")
    job = replace(job, state="ended", exit_code=code)
    for pattern, ending in _ENDINGS:
        if re.search(pattern, said):
            return replace(job, ending=ending)
    reason = f"LSF ended the job: {said}" if said else why_it_failed(code or 0, 0)
    return replace(job, ending="failed", reason=reason)
