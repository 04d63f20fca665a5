"""Reading the jobs that squeue and sacct list."""

import re
import time
from contextlib import suppress
from dataclasses import replace

from slipway.model.request import Request
from slipway.schedulers.arguments.amounts import read_megabytes
from slipway.schedulers.base import Ending, JobState, JobStatus
from slipway.schedulers.output import liveliest_first, session_of, why_it_failed
from slipway.schedulers.slurm import hostlist
from slipway.schedulers.slurm.reasons import why_it_waits
from slipway.schedulers.slurm.values import seconds_in, with_suffix

SQUEUE_COLUMNS = (
    *("JobID", "ArrayJobID", "State", "Reason", "exit_code", "NodeList", "TimeLeft", "TimeLimit"),
    *("tres-alloc", "tres-per-node", "Partition", "UserName", "RestartCnt"),
    *("StartTime", "Command"),
)
SACCT_COLUMNS = ("State", "ExitCode", "SubmitLine")
_SACCT_ROW = re.compile(r"^([A-Z_]+)[^|\n]*\|(\d{1,3}):(\d{1,3})\|", re.MULTILINE)
_LAUNCH_FAILED = 53  # stands in the place of a signal, though none was sent
_NO_ESTIMATE_SECONDS = 300 * 86400  # Slurm takes a job without a time limit to run for a year

_ENDINGS: dict[str, tuple[Ending, str]] = {
    "COMPLETED": ("completed", ""),
    "FAILED": ("failed", "The job failed."),
    "CANCELLED": ("cancelled", "The job was cancelled."),
    "TIMEOUT": ("time", "The job reached its time limit."),
    "DEADLINE": ("time", "The job could not finish before its deadline."),
    "OUT_OF_MEMORY": ("memory", "The job used more memory than it asked for."),
    "NODE_FAIL": ("node", "The job's node failed."),
    "BOOT_FAIL": ("node", "The job's node did not start."),
    "PREEMPTED": ("cancelled", "The job had to make way for one with a higher priority."),
}
_LIVE: dict[str, tuple[JobState, str]] = {
    "RUNNING": ("running", ""),
    "COMPLETING": ("running", "The job is ending."),
    "STAGE_OUT": ("running", "The job is ending."),
    "RESIZING": ("running", ""),
    "SIGNALING": ("running", ""),
    "CONFIGURING": ("queued", "Its node is starting."),
    "REQUEUED": ("queued", "It was put back in the queue."),
    "REQUEUE_FED": ("queued", "It was put back in the queue."),
    "EXPEDITING": ("queued", "It was put back in the queue, ahead of all other jobs."),
    "REVOKED": ("running", "Another cluster of the federation took it, out of Slipway's reach."),
    "REQUEUE_HOLD": ("held", "It was put back in the queue, on hold."),
    "RESV_DEL_HOLD": ("held", "It is on hold, because its reservation was deleted."),
    "SPECIAL_EXIT": ("held", "It was put back in the queue, on hold."),
    "SUSPENDED": ("held", "It is suspended while another job uses its node."),
    "STOPPED": ("held", "It was stopped by a signal."),
}


def read_squeue(listing: str, separator: str) -> list[JobStatus]:
    """`separator` ends each column. An array counts as one job, in its liveliest state."""
    statuses = []
    for record in listing.split(separator + "\n"):
        first, *others = record.split(separator)
        cells = [first.rpartition("\n")[2], *others]  # with -M, the cluster's name comes first
        if len(cells) == len(SQUEUE_COLUMNS):
            statuses.append(_status(dict(zip(SQUEUE_COLUMNS, map(str.strip, cells), strict=True))))
    statuses.sort(key=lambda each: (liveliest_first(each), not each.hosts), reverse=True)
    return list({status.id: status for status in statuses}.values())


def read_sacct(listing: str, job_id: str) -> JobStatus | None:
    """How a job that slurmctld has forgotten ended, if the accounting knows."""
    rows = list(_SACCT_ROW.finditer(listing))
    if not rows or rows[-1][1] not in _ENDINGS:
        return None
    state, code, signal = rows[-1].groups()
    session_id = session_of(listing[rows[-1].end() :])  # an argument may hold a line break
    return _ended(JobStatus(job_id, "ended", session_id), state, int(code), int(signal))


def _status(row: dict[str, str]) -> JobStatus:
    state = row["State"]
    job_id = row["ArrayJobID"] if row["ArrayJobID"].isdecimal() else row["JobID"]
    known = JobStatus(job_id, "unknown", session_of(row["Command"]), owner=row["UserName"])
    if (restarts := with_suffix(row["RestartCnt"])) is not None:
        known = replace(known, run=str(restarts), was_requeued=restarts > 0)
    if state == "PENDING":
        known = replace(known, is_held_by_owner=row["Reason"] == "JobHeldUser")
        is_held = re.search("held|JobHold", row["Reason"], re.IGNORECASE)
        reason = why_it_waits(row["Reason"], was_requeued=known.was_requeued)
        if is_held:
            return replace(known, state="held", reason=reason)
        return replace(known, state="queued", reason=reason, expected_start=_expected_start(row))
    with suppress(ValueError):
        known = replace(known, hosts=hostlist.expand(row["NodeList"]))
    if state in _ENDINGS:
        return _ended(known, state, *_code_and_signal(row["exit_code"]))
    if state not in _LIVE:
        return replace(known, reason=f"Slurm gives the state {state}.")
    left = seconds_in(row["TimeLeft"]) if row["TimeLeft"] != "UNLIMITED" else None
    live, reason = _LIVE[state]
    known = replace(known, is_ending=state in ("COMPLETING", "STAGE_OUT"))
    return replace(known, state=live, reason=reason, seconds_left=left, given=_given(row))


def _expected_start(row: dict[str, str]) -> float | None:
    """A date is no use: it comes from a wrapper that dropped SLURM_TIME_FORMAT, in any zone."""
    if not re.fullmatch(r"[0-9]{9,11}", row["StartTime"]):
        return None
    start = float(row["StartTime"])
    return start if start < time.time() + _NO_ESTIMATE_SECONDS else None


def _code_and_signal(text: str) -> tuple[int, int]:
    """Since 23.02 squeue prints both, as 3:0. Before, it printed the status that wait() gives."""
    if both := re.fullmatch(r"(\d{1,3}):(\d{1,3})", text):
        return int(both[1]), int(both[2])
    code, signal = divmod(with_suffix(text) or 0, 256)
    return code, signal % 128


def _ended(known: JobStatus, state: str, code: int, signal: int) -> JobStatus:
    ending, reason = _ENDINGS[state]
    if state == "FAILED" and signal == _LAUNCH_FAILED:
        reason = (
            "Slurm could not start the job on its node. Most often it cannot write the job's "
            "log: the folder was deleted, is full, or is not mounted there."
        )
    elif state == "FAILED":
        reason = why_it_failed(code, signal)
    exit_code = code if ending in ("completed", "failed") and not signal else None
    return replace(known, state="ended", ending=ending, reason=reason, exit_code=exit_code)


def _given(row: dict[str, str]) -> Request:
    held = dict(each.partition("=")[::2] for each in row["tres-alloc"].split(","))
    nodes = with_suffix(held.get("node", ""))
    gpus = with_suffix(held.get("gres/gpu", ""))
    # GPUs are among what a job holds only on clusters that account for them.
    asked = re.search(r"\bgpu(?::(?!\d+(?:,|$))([^:,=]+))?(?:[:=](\d{1,9}))?", row["tres-per-node"])
    if asked and not gpus:
        gpus = int(asked[2] or 1) * (nodes or 1)
    return Request(
        nodes=nodes,
        cores=with_suffix(held.get("cpu", "")),
        memory_mb=read_megabytes(held.get("mem", "")),
        gpus=gpus or None,
        gpu_type=asked[1] if asked else None,
        seconds=seconds_in(row["TimeLimit"]) or None,
        queue=row["Partition"] or None,
    )
