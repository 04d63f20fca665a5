"""From posting Launch to the answer that follows the job's id, with Redis, SQLite and a real Slurm.

`sbatch` alone runs the same command again. The partition is down, so jobs queue and none runs.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from functools import partial

from bench.catalog import own_app, publish
from bench.clusters import real_slurm
from bench.run import Run
from bench.served import redis_url, served
from bench.table import Figure, Line, Target
from bench.timing import milliseconds
from bench.visitor import OpenForm, Visitor
from portal.sessions.models import Session
from slipway.model.command import Command

_WARM_UP = 5
_PAUSE_SECONDS = 0.05  # so that neither side is timed while the other's work trails off


def measure(run: Run) -> Iterator[Line]:
    publish(own_app("erb"))
    clicks, alone = [], []
    with real_slurm(run) as slurm, redis_url() as url, served(run, REDIS_URL=url) as portal:
        slurm.run("scontrol", "update", "PartitionName=batch", "State=DOWN")
        visitor = Visitor(portal.port)
        for _ in range(_WARM_UP + run.count(60)):
            form = OpenForm(visitor, "erb")
            form.type()
            time.sleep(_PAUSE_SECONDS)
            clicks.append(milliseconds(form.launch))
            session = Session.objects.exclude(job_id="").get(pk=form.session_id)
            assert session.plan.command
            time.sleep(_PAUSE_SECONDS)
            alone.append(milliseconds(partial(_run, session.plan.command)))
    yield Line(
        Figure("Click to job id, with Redis", clicks[_WARM_UP:]),
        Figure("`sbatch` alone", alone[_WARM_UP:]),
        Target("at most", 6),
    )


def _run(command: Command) -> None:
    environment = {**os.environ, **command.environment}
    subprocess.run(
        command.argv, env=environment, cwd=command.folder, check=True, capture_output=True
    )
