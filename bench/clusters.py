"""The clusters: a real Slurm, or scripts that list more nodes and jobs than one machine can run."""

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
    "scontrol": 'cat "${@: -1}"',  # its last word is config, partition or node
    "squeue": '[[ $* =~ JobID:([^,]+) ]] && sed "s/\\t/${BASH_REMATCH[1]}/g" jobs',
}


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
        (folder / "calls").touch()
        (folder / "config").write_text(f"ClusterName = {name}\n")
        (folder / "partition").write_text("PartitionName=batch Default=YES\nPartitionName=debug\n")
        (folder / "node").write_text("".join(_node_lines(nodes)))
        job = {"adapter": "slurm", "bin": str(folder)}
        (run.clusters / f"{name}.yml").write_text(yaml.safe_dump({"v2": {"job": job}}))

    @property
    def calls(self) -> int:
        return len((self._folder / "calls").read_text().splitlines())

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
