"""Jobs' states from qstat, and their endings from qacct."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import Element

from slipway.model.command import CommandError
from slipway.model.request import Request
from slipway.schedulers.arguments.options import lenient
from slipway.schedulers.base import JobStatus
from slipway.schedulers.output import liveliest_first, session_of, why_it_failed
from slipway.schedulers.sge.listings import read_records, read_xml
from slipway.schedulers.sge.values import read_amount, read_seconds

_WAITING = "The job waits for its turn."
_REASONS = (
    (r"execution time not reached", "The job waits for its start time."),
    (r"job dependencies", "The job waits for another job to end."),
    (r"exceeds limit|max.*running jobs|user limitation", "Your other jobs have used up a quota."),
    (r"offers only \w+:(\w+)=", "The job waits for a node with enough {}."),
    (r"in PE .* only offers", "The job waits for enough free cores."),
    (r"because it is (?:full|overloaded)|All queues dropped", "The job waits for a free node."),
    (
        r"no permission|has no access|not in project",
        "No queue with room admits you or the project.",
    ),
    (r"disabled|temporarily not available", "The nodes that could take the job are closed."),
)
_KILLED = 128  # an exit status above it is that plus a signal


def read_jobs(listing: str) -> dict[str, JobStatus]:
    """From `qstat -xml -g t`, with a row for each task of an array and each node of a job."""
    root = read_xml(listing)
    if root.tag != "job_info":
        raise CommandError(" ".join("".join(root.itertext()).split()) or "qstat listed no jobs.")
    rows = defaultdict(list)
    for row in root.iter("job_list"):
        rows[row.findtext("JB_job_number", "")].append(row)
    return {job_id: _status(job_id, own) for job_id, own in rows.items()}


def _status(job_id: str, rows: list[Element]) -> JobStatus:
    statuses = (_state(job_id, row.findtext("state", "")) for row in rows)
    status = min(statuses, key=liveliest_first)
    master_first = sorted(rows, key=lambda row: row.findtext("master") != "MASTER")
    hosts = (row.findtext("queue_name", "").partition("@")[2] for row in master_first)
    owner = rows[0].findtext("JB_owner")
    return replace(
        status,
        hosts=tuple(dict.fromkeys(filter(None, hosts))),
        owner=owner,
        was_requeued=any("R" in row.findtext("state", "") for row in rows),
    )


def _state(job_id: str, letters: str) -> JobStatus:
    if "E" in letters:
        return JobStatus(job_id, "held", reason="Grid Engine could not start the job.")
    if not set(letters).isdisjoint("sST"):
        return JobStatus(job_id, "held", reason="The job is suspended.")
    if "q" not in letters:  # also while it is being deleted, as it still holds its node
        return JobStatus(job_id, "running")
    if "h" in letters:
        return JobStatus(job_id, "held", reason="The job is held until it is released with qrls.")
    return JobStatus(job_id, "queued", reason=_WAITING)


def with_details(jobs: dict[str, JobStatus], listing: str) -> list[JobStatus]:
    """Adds what only `qstat -xml -j` tells. A job that has ended since is left as it was."""
    if "<unknown_jobs" in listing[:200]:  # in some versions, no valid XML follows
        return list(jobs.values())
    root, messages = read_xml(listing), defaultdict(list)
    for message in root.iterfind(".//SME_message_list/*"):
        for job_id in message.iter("ULNG_value"):
            messages[job_id.text].append(message.findtext("MES_message", ""))
    general = [each.text or "" for each in root.iterfind(".//SME_global_message_list//MES_message")]
    details = {each.findtext("JB_job_number"): each for each in _records(root, "JB_job_number")}
    return [
        _detailed(job, details[job.id], messages[job.id] or general) if job.id in details else job
        for job in jobs.values()
    ]


def _records(within: Element, first_tag: str) -> Iterator[Element]:
    """Some versions wrap each record of a list in an element. Others put their fields in a row."""
    for parent in within.iterfind(f".//{first_tag}/.."):
        starts = [at for at, field in enumerate(parent) if field.tag == first_tag]
        for start, end in pairwise([0, *starts[1:], len(parent)]):
            record = Element(parent.tag)
            record.extend(parent[start:end])
            yield record


def _detailed(job: JobStatus, details: Element, messages: list[str]) -> JobStatus:
    job = replace(job, session_id=session_of(details.findtext("JB_script_file", "")))
    if job.state == "running":
        slots = int(_number(details.findtext("JB_pe_range//RN_min")) or 1)
        given = Request(nodes=len(job.hosts) or None, cores=slots)
        run = details.findtext(".//JAT_start_time", "") if job.was_requeued else "first"
        return replace(job, seconds_left=_seconds_left(details), given=given, run=run)
    if error := details.findtext(".//QIM_message"):
        cause = error.rpartition("]: ")[2].removeprefix("error: ").strip()
        return replace(job, reason=f"Grid Engine could not start the job: {cause}.")
    if details.find("JB_jid_predecessor_list/*") is not None and not job.hosts:
        return replace(job, state="queued", reason=_why_it_waits(["job dependencies"]))
    if _moment(details.findtext("JB_execution_time")) > time.time() and job.state == "queued":
        messages = ["execution time not reached"]
    return replace(job, reason=_why_it_waits(messages)) if job.state == "queued" else job


def _why_it_waits(messages: list[str]) -> str:
    for pattern, reason in _REASONS:
        if found := re.search(pattern, "\n".join(messages)):
            return reason.format(*found.groups())
    return f"{_WAITING} Grid Engine says: {messages[0]}" if messages else _WAITING


def _seconds_left(details: Element) -> int | None:
    limits = {
        each.findtext("CE_name"): each.findtext("CE_doubleval")
        for hard in details.iterfind("JB_hard_resource_list")
        for each in _records(hard, "CE_name")
    }
    limit = _number(limits.get("h_rt"))
    started = _moment(details.findtext(".//JAT_start_time"))
    return max(int(started + limit - time.time()), 0) if limit and started else None


def _number(text: str | None) -> float:
    return float(lenient(read_amount, text) or 0)


def _moment(text: str | None) -> float:
    """As Unix time. Grid Engine's heirs count milliseconds or microseconds."""
    moment = _number(text)
    while moment > 1e11:
        moment /= 1000
    return moment


def read_ending(listing: str, job_id: str) -> JobStatus | None:
    """From `qacct -j`. The last record counts, since ids come round again."""
    if not (records := read_records(listing, "qname")):
        return None
    record = records[-1]
    failure, _, cause = (part.strip() for part in record.get("failed", "0").partition(":"))
    code = int(_number(record.get("exit_status", "").partition(" ")[0]))
    hosts = (record["hostname"],) if record.get("hostname") else ()
    session_id = session_of(record.get("submit_cmd", ""))  # only some forks record it
    ended = JobStatus(
        job_id, "ended", session_id, exit_code=code, hosts=hosts, owner=record.get("owner")
    )
    if failure == "0" and code == 0:
        return replace(ended, ending="completed")
    if record.get("deleted_by", "NONE") != "NONE":
        return replace(ended, ending="cancelled")
    if _ran_its_time(record) or "enforced h_rt limit" in cause:
        return replace(ended, ending="time")
    if re.search(r"enforced (h_vmem|h_rss|memory) limit", cause):
        return replace(ended, ending="memory")
    if "enforced" in cause:
        reason = "Grid Engine ended the job at a limit on its time or memory."
    elif code == _KILLED + 9:
        reason = "The job was killed: with qdel, or for using too much memory."
    elif failure in ("0", "100"):
        reason = why_it_failed(code, max(code - _KILLED, 0))
    else:
        reason = f"Grid Engine says that the job failed: {cause or failure}."
    return replace(ended, ending="failed", reason=reason)


def _ran_its_time(record: dict[str, str]) -> bool:
    asked = re.search(r"\bh_rt=([\d:]+)", record.get("category", ""))
    limit = (asked and lenient(read_seconds, asked[1])) or math.inf
    return _number(record.get("ru_wallclock", "").removesuffix("s")) >= limit
