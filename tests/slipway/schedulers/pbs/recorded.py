"""A real OpenPBS server's answers, played back."""

import json
from pathlib import Path

from slipway.model.cluster import Cluster
from slipway.model.command import Result
from slipway.schedulers.pbs.scheduler import Pbs

_FOLDER = Path(__file__).parents[3] / "recordings" / "openpbs"
REQUESTS = json.loads((_FOLDER / "qsub.json").read_text())
QUERIES = json.loads((_FOLDER / "queries.json").read_text())

PBS = Pbs(Cluster("pbs", {"job": {"adapter": "pbspro"}}))


def result(recorded):
    return Result(recorded["exit"], recorded["stdout"], recorded["stderr"])


def answer_to(line):
    return next(result(each) for each in QUERIES if " ".join(each["argv"]) == line)


def replay(command):
    line = " ".join(command.argv)
    return answer_to(
        "qstat -x -f -w 27.head 28.head 29.head 30.head" if line == "qstat -f -w" else line
    )


def replay_with(**nodes):
    """The same server with other vnodes, each given as its attributes."""

    def run(command):
        is_about_nodes = command.argv[0] == "pbsnodes"
        return Result(0, json.dumps({"nodes": nodes})) if is_about_nodes else replay(command)

    return run


INVENTORY = PBS.inventory(replay)
