"""What the inventory tells about a job that the server has taken, and the server does not say."""

from collections.abc import Mapping
from dataclasses import replace

from slipway.model.inventory import Inventory
from slipway.model.request import Request
from slipway.model.wording import listed
from slipway.schedulers.base import JobStatus
from slipway.schedulers.matching.limits import beyond
from slipway.schedulers.matching.queues import queue_named
from slipway.schedulers.pbs.states import vnodes_in
from slipway.schedulers.pbs.verdict.amounts import in_neutral_terms
from slipway.schedulers.pbs.verdict.applicant import Applicant
from slipway.schedulers.pbs.verdict.limits import JobLimits
from slipway.schedulers.pbs.verdict.vnodes import PbsJob, lacks, selection_of


class Review:
    """It remembers its answers, since many jobs ask for the same."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._groups = {name: group for group in inventory.node_groups for name in group.names}
        self._nevers: dict[tuple[str, ...], str] = {}

    def of(self, status: JobStatus) -> JobStatus:
        job = status.attributes
        if status.state == "running" and (ignored := self.ignored(job)):
            said = f"PBS ignored {listed(ignored)}, and chose a node that lacks it."
            return replace(status, not_given=f"{said} Ask an admin to run slipway doctor.")
        # Even for a job that no node can ever take, the comment may be only "Not Running".
        if status.state == "queued" and job and "never run" not in status.reason:
            key = (status.owner or "", *job.values())
            if key not in self._nevers:
                self._nevers[key] = self._why_never(job, status.owner or "")
            if why := self._nevers[key]:
                return replace(status, reason=f"It can never run: {why}.", expected_start=None)
        return status

    def ignored(self, job: Mapping[str, str]) -> list[str]:
        """What a chunk asked for and its vnode lacks, as when sched_config does not list it."""
        selection, found = selection_of(job, self._inventory), []
        asked = (chunk for chunk in selection.asked.chunks("select") for _ in range(chunk.times))
        for vnodes, chunk in zip(vnodes_in(job), asked, strict=False):
            groups = [self._groups[name] for name, _ in vnodes if name in self._groups]
            found += [
                f"{name}={value}"
                for name, value in chunk.resources.items()
                if groups and all(lacks(selection, group, name, value) for group in groups)
            ]
        return list(dict.fromkeys(found))

    def _why_never(self, job: Mapping[str, str], user: str) -> str:
        selection = selection_of(job, self._inventory)
        queue = queue_named(self._inventory, job.get("queue"))
        if not (queue and selection.asked.chunks("select")):
            return ""
        asked = PbsJob(selection, Request(), self._inventory)
        if (verdict := asked.on_the_nodes(queue).verdict).fits is False:
            return verdict.text
        # The listing does not show the job's group or all of its resources.
        limits = JobLimits(self._inventory, Applicant(user)).on_running(queue)
        own = [each for each in limits if each.scope == "user"]
        in_chunks = {k: v for k, v in asked.amounts_in(queue).items() if k in selection.in_select}
        stop = beyond(own, in_neutral_terms(in_chunks))
        return stop.text if stop else ""
