"""One switch, one job: switches queued jobs on a real Slurm while the portal is made to fail.

As root, from the checkout:  python -m tests.faults.switching --switches 60 --seed 1 [--embedded]
"""

import argparse
import json
import random
import sys

from tests.faults import switch_steps, verdict
from tests.faults.run import started_run
from tests.faults.switch_steps import FAULTS
from tests.services.waiting import wait_for


def _is_settled(run):
    states = {each["state"] for each in run.ask("GET", "sessions?limit=1000")["items"]}
    if states - {"queued", *verdict.ENDED} or run.stack.programs.are_running():
        return False
    return set(run.slurm.jobs("%r", states="pending,running,completing")) <= {"BeginTime"}


def _wait_until_settled(run):
    wait_for(lambda: _is_settled(run), lambda: str(run.slurm.jobs("%i %T %r %k")), 300)


def run(switches, seed, embedded, outages=True, alone=()):
    """The faults in `alone` go first, one at a time.

    The rest overlap, so the worker that one kills may have been submitting another's job.
    """
    chance = random.Random(seed)
    with started_run(embedded) as playing:
        stack = playing.stack
        switch_steps.prepare(stack)
        order = [FAULTS[number % len(FAULTS)] for number in range(switches)]
        chance.shuffle(order)
        order.sort(key=lambda fault: fault not in alone)
        faults = {switch_steps.queue(playing, fault): fault for fault in order}
        browser = stack.http()
        for number, (old, fault) in enumerate(faults.items()):
            switch_steps.switch(playing, browser, old, fault)
            if fault in alone:
                _wait_until_settled(playing)
            if outages and number % 4 == 0:
                chance.choice(list(playing.outages.values()))()
        _wait_until_settled(playing)
        jobs = verdict.jobs_by_session(playing.slurm)
        outcomes, violations = switch_steps.judge(faults, stack.sessions_stored(), jobs)
    return {"switches": switches, "outcomes": outcomes, "violations": violations}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--switches", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--embedded", action="store_true", help="SQLite and the filesystem broker")
    report = run(**vars(parser.parse_args()))
    print(json.dumps(report, indent=2))
    sys.exit(bool(report["violations"]))
