"""The answers of the OpenPBS server that has limits, routing queues and backfill."""

import json
import re
from dataclasses import replace
from pathlib import Path

from slipway.model.command import Result
from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import PBS, result

ENTRIES = json.loads((Path(__file__).parents[3] / "recordings/openpbs/sessions.json").read_text())
VERDICTS = [each for each in ENTRIES if each["note"].startswith("Verdict")]
_ANSWERS = {" ".join(each["argv"]): result(each) for each in ENTRIES if "job" not in each}


def noted(start):
    return next(each for each in ENTRIES if each["note"].startswith(start))


def status_of(start):
    entry = noted(start)
    return PBS.job(lambda command: result(entry), entry["argv"][-1])


def listed_job(job_id, state, queue, select, user="user", **more):
    """No listing of the jobs that ran was recorded, so these follow the recorded ones' shape."""
    lines = {"Job_Owner": f"{user}@head", "job_state": state, "queue": queue}
    lines |= {"Resource_List.select": select, "Resource_List.walltime": "01:00:00"}
    lines |= {f"Resource_List.{k}": v for k, v in re.findall(r"(\w+)=(\w+)", select)} | more
    return f"Job Id: {job_id}\n" + "".join(f"    {k} = {v}\n" for k, v in lines.items()) + "\n"


# As `qstat -T` and `pbsnodes` show them at the time of the recorded limits.
RUNNING = [
    listed_job("145.head", "R", "workq", "1:ncpus=16", exec_vnode="(c3:ncpus=16)"),
    listed_job(
        "147.head",
        "R",
        "debug",
        "1:mem=16gb:ncpus=1:ngpus=1",
        exec_vnode="(g1:mem=16777216kb:ncpus=1:ngpus=1)",
        **{"Resource_List.walltime": "00:10:00"},
    ),
    listed_job("152.head", "R", "workq", "1:ncpus=1", exec_vnode="(login1:ncpus=1)"),
    listed_job("153.head", "R", "workq", "1:ncpus=1", exec_vnode="(login1:ncpus=1)"),
]
WAITING = [
    noted("Backfill")["stdout"],
    noted("Held back by the queue's max_run")["stdout"],
    listed_job("150.head", "Q", "workq", "1:ncpus=1", comment="Not Running: job limit."),
    noted("Held back by the server's max_run")["stdout"],
]


def server(jobs=(), *, is_idle=False, settings=None, queues=None, answers=None):
    """An idle one is as it was for `VERDICTS`: before it had jobs, or limits for each user."""

    def run(command):
        line = " ".join(command.argv)
        made = {"qstat -f -w": Result(0, "".join(jobs)), "id": Result(0, "lab other\n")}
        made |= answers or {}
        if answer := made.get(line) or made.get(command.argv[0]):
            return answer
        if not line.endswith("json"):
            return _ANSWERS[line]
        listing = json.loads(_ANSWERS[line].stdout)
        for kind in ("Server", "Queue", "nodes") if is_idle else ():
            for entry in listing.get(kind, {}).values():
                for name in ("resources_assigned", "max_run", "max_run_res", "max_queued"):
                    entry.pop(name, None)
                entry |= {"state": "free", "state_count": "Queued:0 Running:0"}
        listing.get("Server", {}).get("head", {}).update(settings or {})
        for name, attributes in (queues or {}).items() if "Queue" in listing else ():
            listing["Queue"].setdefault(name, {}).update(attributes)
        return Result(0, json.dumps(listing))

    return run


def seen_by(user, run):
    inventory = PBS.inventory(run)
    return replace(inventory, standing=PBS.standing(run, user, inventory))


def submission(line, inventory, user="user"):
    words = line.split() if isinstance(line, str) else line
    return PBS.submission(replace(job_with(*words), user=user, groups=("lab", "other")), inventory)


def verdict(line, inventory, user="user"):
    return submission(line, inventory, user).verdict


IDLE = seen_by("user", server(is_idle=True))
BUSY = seen_by("user", server(RUNNING + WAITING))
