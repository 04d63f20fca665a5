"""What condor_q and condor_history say about a job, in plain words."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from slipway.model.command import CommandError
from slipway.model.request import Request
from slipway.schedulers.base import JobState, JobStatus
from slipway.schedulers.output import one_for_each_job, why_it_failed

SESSION = "SlipwaySession"
OVER_TIME_CODE = 47  # the HoldReasonCode for allowed_execute_duration
_OVER_MEMORY_CODE = 34
_UNEXPANDED = "Cannot expand $$"

ATTRIBUTES = (
    f"{SESSION},ClusterId,JobStatus,RemoteHost,LastRemoteHost,HoldReason,HoldReasonCode,"
    "LastHoldReasonCode,RemoveReason,LastRejMatchReason,DeferralTime,ExitCode,ExitBySignal,"
    "ExitSignal,AllowedExecuteDuration,EnteredCurrentStatus,JobCurrentStartDate,"
    "ServerTime,CpusProvisioned,MemoryProvisioned,GPUsProvisioned,AcctGroup,Owner,JobLastStartDate"
)

_STATES: dict[int, JobState] = {
    1: "queued",
    2: "running",
    3: "ended",
    4: "ended",
    5: "held",
    6: "running",
    7: "held",
}
_REMOVED, _SUSPENDED = 3, 7

Ad = Mapping[str, Any]  # by names in lower case


def read_jobs(listing: str) -> list[JobStatus]:
    """One status for each cluster of jobs: that of its liveliest member."""
    try:
        ads = [{k.lower(): v for k, v in ad.items()} for ad in json.loads(listing.strip() or "[]")]
    except (ValueError, AttributeError, TypeError) as error:
        raise CommandError(f"HTCondor gave a listing that is no valid JSON: {error}") from error
    return one_for_each_job(map(_status, ads))


def _number(ad: Ad, name: str) -> int | None:
    """An app can give any attribute an expression of its own."""
    value = ad.get(name.lower())
    return value if isinstance(value, int) else None


def _text(ad: Ad, name: str) -> str:
    value = ad.get(name.lower())
    return value.strip() if isinstance(value, str) else ""


def _status(ad: Ad) -> JobStatus:
    host = (_text(ad, "RemoteHost") or _text(ad, "LastRemoteHost")).rpartition("@")[2]
    status = JobStatus(
        str(ad.get("clusterid")),
        _STATES.get(_number(ad, "JobStatus") or 0, "unknown"),
        session_id=_text(ad, SESSION),
        owner=_text(ad, "Owner") or None,
    )
    # NumJobStarts would tell too, but reaches the queue minutes late.
    earlier = "JobCurrentStartDate" if status.state == "queued" else "JobLastStartDate"
    status = replace(status, was_requeued=bool(_number(ad, earlier)))
    if status.state in ("running", "ended"):
        status = replace(status, run=str(_number(ad, "JobCurrentStartDate") or ""))
    if status.state == "running":
        hosts = (host,) if host else ()
        return replace(status, hosts=hosts, seconds_left=_seconds_left(ad), given=_given(ad))
    if status.state == "ended":
        return _ended(status, ad)
    return replace(status, reason=_why_it_waits(ad, held=status.state == "held"))


def _seconds_left(ad: Ad, at: str = "ServerTime") -> int | None:
    limit, now = _number(ad, "AllowedExecuteDuration"), _number(ad, at)
    start = _number(ad, "JobCurrentStartDate")
    return max(start + limit - now, 0) if limit and start and now else None


def _given(ad: Ad) -> Request:
    return Request(
        nodes=1,
        cores=_number(ad, "CpusProvisioned"),
        memory_mb=_number(ad, "MemoryProvisioned"),
        gpus=_number(ad, "GPUsProvisioned") or None,
        seconds=_number(ad, "AllowedExecuteDuration"),
        account=_text(ad, "AcctGroup") or None,
    )


def _ended(status: JobStatus, ad: Ad) -> JobStatus:
    if _number(ad, "JobStatus") == _REMOVED:
        hold = _number(ad, "HoldReasonCode") or _number(ad, "LastHoldReasonCode")
        why = _text(ad, "RemoveReason")
        ran_out = "PeriodicRemove" in why and _seconds_left(ad, "EnteredCurrentStatus") == 0
        if hold == OVER_TIME_CODE or ran_out:
            return replace(status, ending="time", reason="It reached its time limit.")
        if hold == _OVER_MEMORY_CODE:
            return replace(status, ending="memory", reason="It used more memory than it asked for.")
        if not why or "condor_rm" in why:
            return replace(status, ending="cancelled", reason="It was cancelled.")
        return replace(status, ending="failed", reason=f"HTCondor removed it: {why}.")
    if ad.get("exitbysignal") is True:
        reason = why_it_failed(0, _number(ad, "ExitSignal") or 0)
        return replace(status, ending="failed", reason=reason)
    if code := _number(ad, "ExitCode"):
        return replace(status, ending="failed", reason=why_it_failed(code, 0), exit_code=code)
    return replace(status, ending="completed", exit_code=code)


def _why_it_waits(ad: Ad, *, held: bool) -> str:
    if _number(ad, "JobStatus") == _SUSPENDED:
        return "It is suspended while its machine is needed for something else."
    if held:
        why = _text(ad, "HoldReason").rstrip(".")
        if _number(ad, "HoldReasonCode") == _OVER_MEMORY_CODE:
            return "It is held, since it used more memory than it asked for."
        if why.startswith(_UNEXPANDED):
            return f"It is held, since its slot lacks an attribute that the app uses: {why}."
        return f"It is held: {why}." if why else "It is held."
    if (_number(ad, "DeferralTime") or 0) > (_number(ad, "ServerTime") or 0):
        return "It waits for its start time."
    rejection = _text(ad, "LastRejMatchReason")
    if rejection == "no match found":
        return "No free slot matches its requirements."
    return f"It waits for a slot: {rejection}." if rejection else "It waits for a slot."
