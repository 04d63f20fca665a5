"""The clusters: a real Slurm, or scripts that list more nodes and jobs than one machine can run."""

import getpass
import os
import random
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import yaml

from bench.run import LeftOut, Run
from portal.sessions.models import Session
from slipway.model.session_files import JOB_SCRIPT
from tests.services.slurm import RealSlurm, running_slurm

_HARDWARE = (
    "CPUTot=64 RealMemory=256000 AvailableFeatures=rome Gres=(null)",
    "CPUTot=128 RealMemory=512000 AvailableFeatures=milan Gres=(null)",
    "CPUTot=96 RealMemory=2048000 AvailableFeatures=bigmem Gres=(null)",
    "CPUTot=64 RealMemory=512000 AvailableFeatures=milan Gres=gpu:a100:4",
    "CPUTot=48 RealMemory=384000 AvailableFeatures=skylake Gres=gpu:v100:2",
)
_PROGRAMS = {
    "scontrol": 'cat "${@: -1}"',  # its last word names the listing
    "sacctmgr": 'cat "$3"',
    "squeue": "case $* in *PriorityLong*--user=*) exit ;; *PriorityLong*) file=workload ;; esac\n"
    '[[ $* =~ JobID:([^,]+) ]] && sed "s/\\t/${BASH_REMATCH[1]}/g" "${file:-jobs}"',
}
_USERS_OF_AN_ACCOUNT = 10


@contextmanager
def real_slurm(run: Run) -> Iterator[RealSlurm]:
    if os.geteuid():
        raise LeftOut("a real Slurm, which only root can start")
    with running_slurm() as slurm:
        shutil.copy(slurm.clusters / "slurm.yml", run.clusters)
        yield slurm


class ListedSlurm:
    """Slipway runs its commands and reads their listings as it would a real cluster's."""

    def __init__(self, run: Run, name: str = "slurm", nodes: int = 100) -> None:
        self._folder = folder = run.folder / f"programs-{name}"
        folder.mkdir()
        for program, line in _PROGRAMS.items():
            start = f'#!/bin/bash\ncd "${{0%/*}}"\necho {program} >> calls\n'
            (folder / program).write_text(f"{start}{line}\n")
            (folder / program).chmod(0o755)
        for listing in ("calls", "workload", "reservation", "licenses"):
            (folder / listing).touch()
        (folder / "config").write_text(f"ClusterName = {name}\n")
        (folder / "partition").write_text("PartitionName=batch Default=YES\nPartitionName=debug\n")
        (folder / "node").write_text("".join(_node_lines(nodes)))
        job = {"adapter": "slurm", "bin": str(folder)}
        (run.clusters / f"{name}.yml").write_text(yaml.safe_dump({"v2": {"job": job}}))

    @property
    def calls(self) -> int:
        return len((self._folder / "calls").read_text().splitlines())

    def make_busy(self, jobs: int, associations: int) -> None:
        """Nine jobs in ten run, and all the rest wait for nodes. This user has limits."""
        nodes = (self._folder / "node").read_text().count("\n")
        settings = "AccountingStorageType = accounting_storage/slurmdbd\nSLURM_VERSION = 24.11.5\n"
        listings = {
            "config": f"{settings}AccountingStorageEnforce = associations,limits,qos\n",
            "workload": "".join(_job_lines(jobs, nodes)),
            "flags=users,assoc,qos": "".join(_association_lines(associations)),
            "association": "a1|normal|normal\n",
            "qos": "normal||1\n",
        }
        for name, text in listings.items():
            (self._folder / name).write_text(text)

    def list_as_running(self, sessions: Iterable[Session]) -> None:
        given = "cpu=4,mem=4000M,node=1\tN/A\tbatch"
        (self._folder / "jobs").write_text(
            "".join(
                f"{each.job_id}\t{each.job_id}\tRUNNING\tNone\t0\tn1\t3:00:00\t4:00:00\t{given}\t"
                f"{each.unix_name}\t0\tN/A\t{each.path(JOB_SCRIPT)}\t\n"
                for each in sessions
            )
        )


def _node_lines(count: int) -> Iterator[str]:
    """Five kinds of node, each with a load of its own, as on a busy cluster."""
    load = random.Random(count)
    for number in range(count):
        used = f"CPUAlloc={load.randrange(49)} AllocMem={load.randrange(250) * 1000}"
        hardware = _HARDWARE[number % len(_HARDWARE)]
        yield f"NodeName=n{number} {hardware} {used} State=MIXED Partitions=batch,debug\n"


def _job_lines(count: int, nodes: int) -> Iterator[str]:
    load = random.Random(count)
    for number in range(count):
        node, left = f"n{number % nodes}", f"{load.randrange(48)}:{load.randrange(60):02}:00"
        tres = f"cpu={load.choice([2, 4, 8, 16])},mem={load.choice([4, 16, 64])}000M,node=1"
        runs = f"RUNNING\tbatch\ta1\tnormal\t{left}\t{node}\t\t{tres}\t\t1\tOK\t\tNone"
        waits = f"PENDING\tbatch\ta1\tnormal\t{left}\t\t{node}\t{tres}\t\t1\tOK\t\tPriority"
        yield f"{number}\t\t{runs if number % 10 else waits}\t\n"


def _association_lines(count: int) -> Iterator[str]:
    """Real Slurm would leave out the other users' lines, so this is more to read."""
    user, limits = getpass.getuser(), "GrpTRES=cpu=4000(100),gres/gpu=16(2) MaxWallPJ=2880"
    yield f"Current Association Manager state\nUserName={user}(1) DefAccount=a1\n"
    yield "ClusterName=c Account=root UserName= ParentAccount=\n"
    yield f"ClusterName=c Account=a1 UserName={user}(1) Lineage=/a1/0-{user}/ {limits}\n"
    for number in range(count):
        account, member = divmod(number, _USERS_OF_AN_ACCOUNT)
        whose = f"u{number}({number})" if member else " ParentAccount=root(1)"
        yield f"ClusterName=c Account=a{account + 1} UserName={whose} {limits}\n"
    use = " ".join(f"u{n}({n})={{MaxJobsPU=50(3) MaxTRESPU=cpu=512(8) }}" for n in range(count))
    yield f"QOS=normal(1) MaxWallPJ=2880 Account Limits=No Accounts User Limits= {use}\n"
