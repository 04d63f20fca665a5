"""What measuring use costs: a real job script's sampler, and the calls that read its file."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import timedelta
from unittest.mock import patch

import psutil
from django.utils import timezone

from bench import crowd
from bench.catalog import own_app, publish
from bench.run import Run
from bench.table import Figure, Line, Target
from bench.timing import milliseconds
from portal.sessions.models import Session
from portal.usage import reading
from slipway.model import session_files
from slipway.model.cluster import Cluster
from slipway.planning.jobscript.build import job_script
from slipway.runners.base import Excerpt, Runner
from slipway.schedulers.registry import scheduler_for

_PROCESSES = 30  # about as many as a desktop has
_CORE = Figure("a core", [100], "%")
_TICK_SECONDS = 3


def measure(run: Run) -> Iterator[Line]:
    for others in (0, run.count(3000)):
        share, samples = _sampler(run, others)
        what = f"The sampler, a job of {_PROCESSES} processes among {others:,} more"
        yield Line(Figure(what, [100 * share], "%"), _CORE, Target("at most", 0.005))
    yield from _reading(run, samples)


def _sampler(run: Run, others: int) -> tuple[float, bytes]:
    """Its share of a core, with the commands that it runs, and the file that it wrote."""
    folder = run.folder / f"job-{others}"
    folder.mkdir()
    (folder / "script.sh").write_text("sleep 900 &\n" * _PROCESSES + "wait")
    local = scheduler_for(Cluster("local", {"job": {"adapter": "local"}}))
    keys = {"before_script": "echo $sampler_pid > sampler"}
    script = job_script(keys, {}, local, str(folder)).text or ""
    with ExitStack() as stack:
        for command in [*[["sleep", "900"]] * others, ["bash", "-c", script]]:
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            stack.callback(process.terminate)
        seconds = max(6, run.count(60))
        time.sleep(seconds)
        sampler = psutil.Process(int((folder / "sampler").read_text()))
        return sum(sampler.cpu_times()[:4]) / seconds, (folder / session_files.USAGE).read_bytes()


def _reading(run: Run, samples: bytes) -> Iterator[Line]:
    """Five minutes of ticks on a clock that is moved on, with a runner that only counts."""
    sessions = crowd.grow_to(run.count(5000), publish(own_app("erb")))
    now = timezone.now()
    Session.objects.update(started_at=now - timedelta(hours=1))
    calls, rounds = [], []

    def read_many(_: Runner, paths: list[str], _limit: int) -> dict[str, Excerpt]:
        calls.append(paths)
        return dict.fromkeys(paths, Excerpt(samples, len(samples)))

    def tick() -> None:
        for cluster in reading.clusters_due():
            reading.read_due(cluster)

    with patch.object(Runner, "read_many", read_many):
        for seconds in range(0, 300, _TICK_SECONDS):
            with patch.object(timezone, "now", return_value=now + timedelta(seconds=seconds)):
                rounds.append(milliseconds(tick))
    if Session.objects.filter(usage__sampled_at=None).exists():
        raise RuntimeError("Not every session was read.")
    size = f"{len(sessions):,} live sessions"
    owners = Figure("their owners", [len({each.user_id for each in sessions})], "")
    counted = Figure(f"Runner calls for samples in five minutes, {size}", [len(calls)], "")
    yield Line(counted, owners, Target("at most", 1))
    yield Line(Figure(f"A worker's tick for samples, {size}", rounds))
