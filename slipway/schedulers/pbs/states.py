"""What `qstat -f` says about a job, in plain words."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from slipway.model.request import Request
from slipway.model.session_files import LOG
from slipway.model.wording import listed
from slipway.schedulers.arguments.options import lenient, whole_number
from slipway.schedulers.base import Ending, JobState, JobStatus
from slipway.schedulers.output import liveliest_first, session_of, why_it_failed
from slipway.schedulers.pbs.values import read_size, read_time

Endings = Mapping[int, tuple[Ending, str]]  # by the exit status that the server gives itself

OUT_OF_TIME: tuple[Ending, str] = ("time", "It reached its time limit.")
OUT_OF_CPU_TIME: tuple[Ending, str] = ("time", "It reached its limit of processor time.")
OUT_OF_MEMORY: tuple[Ending, str] = ("memory", "It used more memory than it asked for.")
NODE_LOST: tuple[Ending, str] = ("node", "One of its nodes failed.")
CANCELLED: tuple[Ending, str] = ("cancelled", "It was cancelled.")

_STATES: dict[str, JobState] = {
    **dict.fromkeys("QTWM", "queued"),
    **dict.fromkeys("HSU", "held"),
    **dict.fromkeys("REB", "running"),
    **dict.fromkeys("FXC", "ended"),
}
_WAITS = {
    "T": "It is being moved to another queue.",
    "M": "It was moved to another server.",
    "W": "It waits for its start time.",
    "S": "It is suspended, to make room for another job.",
    "U": "It is suspended while someone uses its workstation.",
}
_HOLDERS = {"u": "Its owner", "o": "An operator", "s": "The scheduler", "p": "A bad password"}
_THINGS = {"ncpus": "cores", "mem": "memory", "ngpus": "GPUs"}
_SHORTAGE = re.compile(r"Insufficient amount of (?:\w+ )?resource:? (\S+)(?: \((.*)\))?")
_SIGNALLED = 256  # plus the signal's number
_TERMINATED = "91"  # the substate of a job that qdel ended, on PBS
_OF_ANOTHER_STATE = ("Not Running", "Can Never Run", "Job run at", "Job started")  # comments
_REVIEWED = ("queue", "Resource_List.select", "Resource_List.place", "exec_vnode")
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def owner(job: Mapping[str, str]) -> str:
    return job.get("Job_Owner", "").rpartition("@")[0]


def read_status(job_id: str, job: Mapping[str, str], endings: Endings) -> JobStatus:
    letter = job.get("job_state", "")
    places = job.get("exec_host", "").split("+")
    status = JobStatus(
        job_id,
        _STATES.get(letter, "unknown"),
        session_id=_session(job),
        hosts=tuple(dict.fromkeys(place.partition("/")[0] for place in places if place)),
        owner=owner(job) or None,
        attributes={k: job[k] for k in _REVIEWED if k in job and "Resource_List.select" in job},
    )
    starts = _integer(job.get("run_count") or job.get("start_count")) or 0
    if letter == "Q":
        status = replace(status, was_requeued=starts > 0)
    elif starts and status.state in ("running", "ended"):
        status = replace(status, run=str(starts), was_requeued=starts > 1)
    if status.state == "running":
        return replace(status, seconds_left=_seconds_left(job), given=_given(job, status.hosts))
    if status.state == "ended":
        code = _integer(job.get("Exit_status") or job.get("exit_status"))
        ending, reason = _ending(code, job, endings)
        return replace(status, ending=ending, reason=reason, exit_code=code)
    start = {"Q": "estimated.start_time", "W": "Execution_Time"}.get(letter, "")
    reason = _WAITS.get(letter) or _why_it_waits(job)
    return replace(status, reason=reason, expected_start=read_moment(job.get(start, "")))


def hides_its_ending(job: Mapping[str, str]) -> bool:
    """On Torque only the members of a finished array have an exit status."""
    return job.get("job_state") == "C" and "job_array_request" in job and "exit_status" not in job


def read_array(
    job_id: str, members: Mapping[str, Mapping[str, str]], endings: Endings
) -> JobStatus:
    """As its liveliest member, and once all have ended, as the first that did not complete."""
    status = min(
        (read_status(name, job, endings) for name, job in members.items()),
        key=lambda each: (liveliest_first(each), each.ending == "completed"),
    )
    if status.state == "ended":
        index = re.sub(r".*\[|\].*", "", status.id)
        said = f"Member {index} of the array: {status.reason}" if status.reason else "It finished."
        status = replace(status, reason=f"{said} Each member has a log of its own: {LOG}-{index}.")
    return replace(status, id=job_id)


def read_moment(text: str) -> float | None:
    """`Tue Dec 29 12:28:48 2026` in UTC. The month is in English, whatever our own locale."""
    try:
        _, month, rest = text.split(maxsplit=2)
        moment = datetime.strptime(f"{_MONTHS.index(month) + 1} {rest}", "%m %d %H:%M:%S %Y")
    except ValueError:
        return None
    return moment.replace(tzinfo=UTC).timestamp()


def _session(job: Mapping[str, str]) -> str | None:
    """The script's path ends the arguments of qsub, and no argument of an app can change those."""
    arguments = job.get("Submit_arguments") or job.get("submit_args", "")
    if not arguments and job.get("Job_Name") == "STDIN":  # it had no arguments to show
        return ""
    return session_of(arguments.rpartition(" ")[2])


def _integer(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"-?\d{1,18}", text, re.ASCII) else None


def ends_at(job: Mapping[str, str], now: float) -> float | None:
    """By its time limit, if it runs."""
    left = _seconds_left(job) if job.get("job_state") in ("R", "E") else None
    return None if left is None else now + left


def _seconds_left(job: Mapping[str, str]) -> int | None:
    left = _integer(job.get("Walltime.Remaining"))
    if left is None and (limit := lenient(read_time, job.get("Resource_List.walltime"))):
        left = limit - (lenient(read_time, job.get("resources_used.walltime")) or 0)
    return None if left is None else max(left, 0)


def vnodes_in(job: Mapping[str, str]) -> list[list[tuple[str, dict[str, str]]]]:
    """For each chunk of `(a:ncpus=2+b:ncpus=1)+(c:ncpus=4)`, its vnodes and what each gave."""
    return [
        [
            (name, {k: v for k, _, v in (each.partition("=") for each in amounts)})
            for name, *amounts in (part.split(":") for part in chunk.split("+"))
        ]
        for chunk in re.findall(r"\(([^()]*)\)", job.get("exec_vnode", ""))
    ]


def _given(job: Mapping[str, str], hosts: tuple[str, ...]) -> Request:
    """Not from Resource_List, into which PBS copies a queue's maxima."""
    parts = [amounts for chunk in vnodes_in(job) for _, amounts in chunk]

    def total(name: str, read: Callable[[str], int]) -> int | None:
        return sum(lenient(read, each.get(name)) or 0 for each in parts) or None

    return Request(
        nodes=len(hosts) or None,
        cores=total("ncpus", whole_number) if parts else cores_in(job, "exec_host"),
        memory_mb=total("mem", read_size)
        if parts
        else lenient(read_size, job.get("Resource_List.mem")),
        gpus=total("ngpus", whole_number) or cores_in(job, "exec_gpus"),
        seconds=lenient(read_time, job.get("Resource_List.walltime")),
        queue=job.get("queue"),
        account=job.get("Account_Name"),
    )


def cores_in(job: Mapping[str, str], attribute: str) -> int | None:
    """Counts the numbers in Torque's `n1/0-3,8+n2/0`."""
    places = job.get(attribute, "").split("+")
    return sum(count_ranges(place.partition("/")[2]) for place in places) or None


def count_ranges(text: str) -> int:
    """`0-3,8` has five."""
    ranges = re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", text, re.ASCII)
    return sum(int(last or first) - int(first) + 1 for first, last in ranges)


def _ending(code: int | None, job: Mapping[str, str], endings: Endings) -> tuple[Ending, str]:
    comment = job.get("comment", "")
    if code is not None and code in endings:
        return endings[code]
    if job.get("substate") == _TERMINATED or re.search(r"terminated( by \S+)?$", comment):
        return CANCELLED
    if "result of dependency" in comment or (code is None and "substate" in job):
        others = _depends_on(job)
        why = f": it depends on {others}, which did not end as it needs" if others else ""
        return "failed", f"The server aborted it before it started{why}."
    if code is None or code == _SIGNALLED + 15:
        return CANCELLED
    if code == 0:
        return "completed", ""
    if code < 0:
        return "failed", f"The scheduler could not start it or keep it running (status {code})."
    return "failed", why_it_failed(code, max(code - _SIGNALLED, 0))


def _depends_on(job: Mapping[str, str]) -> str:
    """The jobs in `afterok:97.head@head:98.head,beforeok:99.head` that come before it."""
    after = (each for each in job.get("depend", "").split(",") if each.startswith("after"))
    ids = [other.partition("@")[0] for each in after for other in each.split(":")[1:]]
    return f"job{'s' * (len(ids) > 1)} {listed(ids)}" if ids else ""


def _why_it_waits(job: Mapping[str, str]) -> str:
    comment = job.get("comment", "")
    if job.get("job_state") == "H":
        if job.get("Hold_Types") == "s" and (others := _depends_on(job)):
            return f"It waits for {others}."
        holder = _HOLDERS.get(job.get("Hold_Types", "")[:1], "The scheduler")
        is_current = comment and not comment.startswith(_OF_ANOTHER_STATE)
        return f"{holder} put it on hold{f': {comment}' if is_current else ''}."
    never = comment.startswith("Can Never Run")
    if shortage := _SHORTAGE.search(comment):
        return _short_of(shortage[1], shortage[2] or "", never=never)
    if not (said := re.sub(r"^(Can Never Run|Not Running)\W*", "", comment).rstrip(".")):
        return "It waits for its turn."
    return f"{'It can never run' if never else 'It waits'}: {said}."


def _short_of(resource: str, amounts: str, *, never: bool) -> str:
    thing = _THINGS.get(resource, resource)
    wanted, differs, offered = amounts.partition(" != ")
    if not never:
        what = f"a node with {resource}={wanted}" if differs else thing
        return f"It waits for {what} to become free."
    if differs:
        there = f"; there are {offered.replace(',', ', ')}" if offered else ""
        return f"It can never run: no node has {resource}={wanted}{there}."
    if counts := re.fullmatch(r"R: (\S+) A: \S+ T: (\S+)", amounts):
        return f"It can never run: it asks for {counts[1]} {thing}, and there are {counts[2]}."
    return f"It can never run: the cluster has not enough {thing}."
