"""OOD's `linux_host` adapter. A job's id is NAME@HOST, and only its owner can ask about it."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from typing import TypeVar

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, NoAnswer, Result, Run
from slipway.model.inventory import Inventory
from slipway.model.job import Job
from slipway.model.request import Request
from slipway.schedulers.base import Finding, JobStatus, Scheduler, Submission
from slipway.schedulers.linux_host import arguments, processes
from slipway.schedulers.linux_host.processes import PREFIX, JobProcess, processes_on
from slipway.schedulers.linux_host.settings import HostSettings, read_settings
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.output import complaint, one_for_each_job

_Answer = TypeVar("_Answer")
_JOB_ID = re.compile(rf"^{PREFIX}[^@\s]+@(\S+)$", re.MULTILINE)
_HOSTS_AT_ONCE = 8


class LinuxHost(Scheduler):
    id = "linux_host"
    title = "Linux host"
    job_keys = tuple(key.name for key in fields(HostSettings))
    has_job_list = False

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._settings, self._mistakes = read_settings(cluster)

    def exports(self, job: Job) -> Mapping[str, str]:
        return arguments.script_variables(job)

    def submission(self, job: Job, inventory: Inventory | None) -> Submission:
        return arguments.submission(job, self.cluster)

    def job_id(self, answer: Result) -> str:
        found = _JOB_ID.search(answer.stdout)
        if answer.status == 0 and found and found[1] in self._settings.ssh_hosts:
            return found[0]
        said = complaint(answer, "Starting the job")
        raise CommandError(said) if answer.status > 0 else NoAnswer(said)

    def jobs(self, run: Run, users: Sequence[str]) -> list[JobStatus]:
        """Those of the account that asks. A host that is down hides no other host's jobs."""

        def jobs_on(host: str) -> list[JobStatus]:
            try:
                return [_status(each, host) for each in processes_on(run, host)]
            except CommandError:
                return []

        return one_for_each_job(job for jobs in self._on_each_host(jobs_on) for job in jobs)

    def job(self, run: Run, job_id: str) -> JobStatus | None:
        host, found = self._find(run, job_id)
        return _status(found[0], host) if found else None

    def cancel(self, run: Run, job_id: str) -> None:
        host, found = self._find(run, job_id)
        for process in found:
            processes.end(run, host, process)

    def sees_all_jobs(self, run: Run, user: str) -> bool:
        return False

    def inventory(self, run: Run) -> Inventory:
        """From the cluster's file, so the account that polls need not sign in anywhere."""
        nodes = group_nodes(ComputeNode(host, 0, 0) for host in self._settings.ssh_hosts)
        return Inventory(time.time(), node_groups=nodes, unseen=("the hosts' state",))

    def examine(self, run: Run, user: str, wanted: Sequence[str] = ()) -> list[Finding]:
        def try_on(host: str) -> Finding:
            try:
                answer = run(arguments.trial(self._settings, host))
            except CommandError as error:
                cure = f"Sessions sign in as their own users. For this check, let {user} in too."
                return Finding(False, f"{host} could not be checked: {error}", cure)
            if answer.status:
                cure = f"Mend that on the host, or under v2.job in {self.cluster.id}.yml."
                return Finding(False, f"{host} cannot start jobs: {complaint(answer, 'It')}", cure)
            return Finding(True, f"{host} can start jobs for {user}.")

        mistakes = [Finding(False, each.message, each.fix or "") for each in self._mistakes]
        return mistakes or self._on_each_host(try_on)

    def _on_each_host(self, ask: Callable[[str], _Answer]) -> list[_Answer]:
        with ThreadPoolExecutor(_HOSTS_AT_ONCE) as pool:
            return list(pool.map(ask, self._settings.ssh_hosts))

    def _find(self, run: Run, job_id: str) -> tuple[str, list[JobProcess]]:
        name, _, host = job_id.partition("@")
        if host not in self._settings.ssh_hosts:
            raise CommandError(f"Its host, {host}, is not among the cluster's ssh_hosts.")
        return host, [each for each in processes_on(run, host) if each.name == name]


def _status(process: JobProcess, host: str) -> JobStatus:
    return JobStatus(
        f"{process.name}@{host}",
        "running",
        process.name.removeprefix(PREFIX),
        hosts=(host,),
        seconds_left=max(process.limit - process.age, 0) if process.limit else None,
        given=Request(nodes=1, seconds=process.limit or None),
    )
