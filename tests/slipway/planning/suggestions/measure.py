"""Submits each suggestion that says "now" to a busy Slurm, and counts those that start at once.

As root, from the checkout:  python -m tests.slipway.planning.suggestions.measure --buttons 100
"""

import argparse
import json
import statistics
import time
import uuid
from contextlib import closing

from slipway.model.site import Site
from slipway.planning import make_plan
from slipway.planning.suggestions import can_be_sooner, suggest
from slipway.render.renderer import Renderer
from slipway.runners.this_user import ThisUser
from slipway.surroundings import Surroundings
from slipway.user import User
from tests.services.busy_slurm import USERS, busy_slurm
from tests.services.planning import app_of

_FORMS_PER_ROUND = 6
_MOST_ROUNDS = 100
_APP = {
    "form.yml": """\
cluster: slurm
form: [bc_account, queue, qos, bc_num_hours, cores, memory, gpus, gpu_type]
attributes:
  queue:
    widget: select
    options:
      - [batch, batch, data-max-cores: 16]
      - [gpu, gpu, data-max-cores: 16]
      - [debug, debug, data-max-cores: 8]
      - [owners, owners, data-max-cores: 16]
  qos: {widget: select, options: [[Default, ""], normal, short, long, urgent]}
  bc_num_hours: {max: 72}
  cores: {widget: number_field, value: 1, min: 1, max: 16}
  memory: {widget: number_field, value: 4, min: 1, max: 64}
  gpus: {widget: number_field, value: 0, min: 0, max: 4}
  gpu_type: {widget: select, options: [a100, v100]}
""",
    "submit.yml.erb": """\
script:
  queue_name: "<%= queue %>"
<%- unless qos.blank? -%>
  qos: "<%= qos %>"
<%- end -%>
  native:
    - "--cpus-per-task=<%= cores %>"
    - "--mem=<%= memory %>G"
<%- if gpus.to_i > 0 -%>
    - "--gres=gpu:<%= gpu_type %>:<%= gpus %>"
<%- end -%>
""",
    "template/script.sh": "true\n",
}


def _seeded_form(chance):
    pick = chance.choice
    user, queue = pick(list(USERS)), pick(["batch"] * 4 + ["gpu"] * 4 + ["debug", "owners"])
    values = {
        "bc_account": pick(["", *USERS[user]]),
        "queue": queue,
        "qos": pick(["", "", "", "short", "long", "urgent"]),
        "bc_num_hours": pick([1, 2, 4, 8, 12, 24]),
        "cores": pick([2, 4, 8] if queue == "debug" else [2, 4, 8, 12, 16]),
        "memory": pick([2, 4, 8, 24, 48]),
        "gpus": pick([1, 1, 2, 4]) if queue == "gpu" else 0,
        "gpu_type": pick(["a100", "v100"]),
    }
    return user, {name: str(value) for name, value in values.items()}


def measure(buttons, seed=0):
    """Goes on, a round at a time, until it has submitted so many."""
    app, late, started, offered, seconds = app_of(_APP), [], 0, [], []
    with (
        busy_slurm() as busy,
        closing(Renderer(site := Site({"slurm": busy.slurm.cluster}))) as erb,
    ):
        for round_ in busy.rounds(_MOST_ROUNDS, seed):
            if started + len(late) >= buttons:
                break
            for _ in range(_FORMS_PER_ROUND):
                user, values = _seeded_form(round_.chance)
                inventories = {"slurm": busy.inventory_of(user)}
                around = Surroundings(site, User.current(), erb, ThisUser(), inventories.get)
                session_id = str(uuid.uuid4())
                if not can_be_sooner(make_plan(app, values, around, session_id=session_id).verdict):
                    continue
                began = time.monotonic()
                # With no limit on time, so that the machine's load does not change the sample.
                found = suggest(app, values, around, session_id=session_id, seconds=600)
                seconds.append(time.monotonic() - began)
                offered.append(len(found))
                for each in (x for x in found if x.verdict.outlook == "now"):
                    trial = busy.attempt(user, each.plan.command)
                    started += trial.outcome == "now"
                    if trial.outcome != "now":
                        late.append(f"{user}, {values}: {each.title}: {trial.said}")
                    if trial.job_id:
                        busy.cancel(trial.job_id)
    return {
        "forms that would not start now": len(offered),
        "with a suggestion": sum(map(bool, offered)),
        "median seconds of a search": round(statistics.median(seconds), 2),
        "buttons that said now": started + len(late),
        "started within a cycle": started,
        "did not": late,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buttons", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    print(json.dumps(measure(**vars(parser.parse_args())), indent=2))
