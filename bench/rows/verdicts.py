"""Slipway's verdicts and estimates, beside what a busy Slurm does with the same requests."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.run import LeftOut, Run
from bench.table import Figure, Line, Target
from slipway.model.request import Verdict
from tests.services.busy_slurm import Trial, busy_slurm, verdicts_and_trials

_SEEDS = (4, 5, 6)  # a cluster for each, side by side, since they mostly wait for Slurm's cycles
_ROUNDS = 6
_REQUESTS = 17  # in each round


def measure(run: Run) -> Iterator[Line]:
    if os.geteuid():
        raise LeftOut("a real Slurm, which only root can start")

    def on_a_cluster(seed: int) -> list[tuple[Verdict, Trial]]:
        with busy_slurm() as busy:
            return list(verdicts_and_trials(busy, run.count(_ROUNDS), run.count(_REQUESTS), seed))

    with ThreadPoolExecutor() as threads:
        pairs = [pair for each in threads.map(on_a_cluster, _SEEDS) for pair in each]
    differing = [(verdict, trial) for verdict, trial in pairs if verdict.outlook != trial.outcome]
    for verdict, trial in differing:
        said = f"{verdict.outlook} ({verdict.wait or verdict.text})"
        print(f"{trial.command}: {said}, but {trial.outcome} ({trial.said})", file=sys.stderr)
    outcomes = Counter(trial.outcome for _, trial in pairs)
    mix = ", ".join(f"{outcomes[name]} {name}" for name in ("now", "waits", "never"))
    yield Line(
        Figure("Verdicts that agree with Slurm", [len(pairs) - len(differing)], ""),
        Figure(f"requests: {mix}", [len(pairs)], ""),
        Target("at least", 0.98),
    )
    for outlook in ("never", "now"):
        wrong = sum(verdict.outlook == outlook for verdict, _ in differing)
        yield Line(Figure(f'Verdicts of "{outlook}" that were wrong', [wrong], ""))

    started = [(v.starts_at, t.slurms_start, t.started_at) for v, t in pairs if t.started_at]
    errors = [
        (abs(ours - real) / 60, abs(slurms - real) / 60)
        for ours, slurms, real in started
        if ours and slurms and real
    ]
    if errors:
        what = f"The error of an estimated start, {len(errors)} of {len(started)} jobs that waited"
        yield Line(
            Figure(what, [ours for ours, _ in errors], "min"),
            Figure("`squeue --start`", [slurms for _, slurms in errors], "min"),
        )
