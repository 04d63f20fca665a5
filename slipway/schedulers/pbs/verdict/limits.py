"""The limits of a server and its queues that hold for one user, and that user's use of them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from slipway.model.inventory import Inventory, Limit, OwnJob, Queue, Scope, Standing
from slipway.schedulers.matching.limits import Obstacle, amount_in_words
from slipway.schedulers.pbs.inventory import SERVER, Entry, server_of, under
from slipway.schedulers.pbs.states import ends_at, owner
from slipway.schedulers.pbs.verdict.amounts import (
    Amounts,
    in_neutral_terms,
    part_of_request,
    read_amount,
    read_amounts,
)
from slipway.schedulers.pbs.verdict.applicant import DEFAULT_PROJECT, Applicant

_RUNNING, _WAITING = "REB", "QHWT"  # the letters of job_state
# The jobs that each counts. The scheduler enforces the first, and qsub refuses a job for the rest.
_COUNTED = {
    "max_run": _RUNNING,
    "max_queued": _RUNNING + _WAITING + "SU",
    "queued_jobs_threshold": _WAITING,
}
_NOTES = {"max_queued": "running or waiting", "queued_jobs_threshold": "waiting"}
# Torque and older PBS give these a plain number.
_OLDER = {
    "max_running": ("max_run", "o"),
    "max_user_run": ("max_run", "u"),
    "max_user_res": ("max_run", "u"),
    "max_group_run": ("max_run", "g"),
    "max_group_res": ("max_run", "g"),
    "max_queuable": ("max_queued", "o"),
    "max_user_queuable": ("max_queued", "u"),
}
_ENTITY = re.compile(r"""\[\s*([ugpo])\s*:\s*["']?([^]="']+?)["']?\s*=\s*([^]\s]+)\s*\]""")
_EVERYONE = ("PBS_GENERIC", "PBS_ALL")


@dataclass(frozen=True, slots=True)
class _Rule:
    limit: Limit
    kind: str  # "u" for a user, "g" for a group, "p" for a project, "o" for all jobs
    entity: str

    def counts(self, job: Entry, applicant: Applicant) -> bool | None:
        """None where the job's group does not show, as on PBS to all but its managers."""
        limit = self.limit
        if job.get("job_state", "?") not in _COUNTED[limit.rule]:
            return False
        if limit.queue not in (None, job.get("queue")):
            return False
        own_group = applicant.group if owner(job) == applicant.user else None
        entity = {
            "u": owner(job),
            "g": job.get("egroup") or job.get("group_list") or own_group,
            "p": job.get("project", DEFAULT_PROJECT),
            "o": self.entity,
        }[self.kind]
        return None if entity is None else entity == self.entity


class JobLimits:
    """Those on one job. Their use comes from the user's standing."""

    def __init__(self, inventory: Inventory, applicant: Applicant) -> None:
        self._inventory, self._applicant = inventory, applicant
        known = inventory.standing.limits if inventory.standing else ()
        self._used = {replace(each, used=0): each.used for each in known}

    def on_running(self, queue: Queue | None) -> list[Limit]:
        limits = [*self._of(None), *(self._of(queue) if queue else ())]
        return [each for each in limits if each.rule == "max_run"]

    def unseen(self, queue: Queue | None, amounts: Amounts) -> Iterator[str]:
        asked = in_neutral_terms(amounts)
        for place in (None, queue) if queue else (None,):
            for rule in _rules(self._inventory, place, self._applicant):
                if rule.limit not in self._used and asked.get(rule.limit.resource):
                    yield "the present use of your limits"

    def at_entry(self, queue: Queue | None, amounts: Amounts) -> Obstacle | None:
        """Why the queue, or with none the server, takes no further job like this now."""
        asked = in_neutral_terms(amounts)
        for limit in self._of(queue):
            wanted = asked.get(limit.resource, 0)
            if limit.rule != "max_run" and wanted and limit.used + wanted > limit.amount:
                allowed, used, yours = (
                    amount_in_words(limit.resource, each)
                    for each in (limit.amount, limit.used, wanted)
                )
                who, has = ("you ", "you have") if limit.scope == "user" else ("", "it has")
                holder = limit.holder.partition(" (")[0]
                text = f"{holder} allows {who}{allowed}, {_NOTES[limit.rule]}"
                if wanted > limit.amount:
                    return Obstacle(
                        f"{text}; you asked for {yours}", part_of_request(limit.resource)
                    )
                return Obstacle(f"{text}, and {has} {used}; it takes no more for now", ("queue",))
        return None

    def _of(self, queue: Queue | None) -> Iterator[Limit]:
        for rule in _rules(self._inventory, queue, self._applicant):
            yield replace(rule.limit, used=self._used.get(rule.limit, 0))


def has_limits(inventory: Inventory, applicant: Applicant) -> bool:
    return bool(_every_rule(inventory, applicant))


def standing_of(
    applicant: Applicant, inventory: Inventory, jobs: Mapping[str, Entry], now: float
) -> Standing:
    """`jobs` is what qstat shows to that user."""
    sees_all = inventory.settings.get(f"{SERVER}query_other_jobs") == "True"
    limits, unseen = [], []
    for rule in _every_rule(inventory, applicant):
        counted = [(rule.counts(job, applicant), job) for job in jobs.values()]
        used = sum(_held(job, rule.limit) for counts, job in counted if counts)
        limits.append(replace(rule.limit, used=used))
        if rule.kind != "u" and (not sees_all or any(counts is None for counts, _ in counted)):
            unseen.append("what others use of the limits that you share")
    own = (
        OwnJob(name, letter in _RUNNING, _amounts(job), ends_at(job, now), job.get("queue"))
        for name, job in jobs.items()
        if owner(job) == applicant.user
        and (letter := job.get("job_state", "?")) in _COUNTED["max_queued"]
    )
    attributes = {"user": applicant.user, "groups": " ".join(applicant.groups)}
    return Standing(now, tuple(limits), tuple(own), unseen=tuple(unseen[:1]), attributes=attributes)


def _amounts(job: Entry) -> dict[str, int]:
    """From Resource_List, as the scheduler counts, though that may be more than the job has."""
    return in_neutral_terms(read_amounts(under(job, "Resource_List.")))


def _held(job: Entry, limit: Limit) -> int:
    """A PBS array is listed once, with the number of its members in each state."""
    members = dict(re.findall(r"(\w+):(\d+)", job.get("array_state_count", "")))
    states = {"max_run": ["Running"], "max_queued": ["Running", "Queued"]}.get(
        limit.rule, ["Queued"]
    )
    times = sum(int(members.get(each, 0)) for each in states) if members else 1
    return times * _amounts(job).get(limit.resource, 0)


def _every_rule(inventory: Inventory, applicant: Applicant) -> list[_Rule]:
    places = (None, *inventory.queues)
    return [rule for place in places for rule in _rules(inventory, place, applicant)]


@lru_cache(256)  # a limit may name thousands of users, and is read at every keystroke
def _entries(text: str) -> Mapping[tuple[str, str], str]:
    return {(kind, entity): value for kind, entity, value in _ENTITY.findall(text)}


def _rules(inventory: Inventory, queue: Queue | None, applicant: Applicant) -> Iterator[_Rule]:
    """A limit that names a user, group or project replaces the one for all of them."""
    place = f"queue {queue.name}" if queue else "this cluster"
    own = {"u": applicant.user, "g": applicant.group or "", "p": applicant.project, "o": "PBS_ALL"}
    for name, text in (queue.attributes if queue else server_of(inventory)).items():
        attribute, _, resource = name.partition(".")
        if attribute in _OLDER:
            rule, kind = _OLDER[attribute]
            entries: Mapping[tuple[str, str], str] = {(kind, "PBS_GENERIC"): text}
        elif (rule := attribute.removesuffix("_res")) in _COUNTED:
            entries = _entries(text)
        else:
            continue
        for kind, entity in own.items():
            values = (
                entries[kind, each] for each in (entity, *_EVERYONE) if (kind, each) in entries
            )
            if (most := read_amount(next(values, None))) is None:
                continue
            whose = {"g": f"group {entity or 'of yours'} in ", "p": f"project {entity} in "}
            holder = whose.get(kind, "") + place
            if resource:
                neutral, amount = next(iter(in_neutral_terms({resource: most}).items()))
            else:
                neutral, amount = "jobs" if rule == "max_run" else "submitted", int(most)
            if rule in _NOTES and (resource or rule != "max_queued"):
                holder += f" ({_NOTES[rule]})"
            scope: Scope = "user" if kind == "u" else "group"
            limit = Limit(
                holder, scope, neutral, amount, queue=queue.name if queue else None, rule=rule
            )
            yield _Rule(limit, kind, entity)
