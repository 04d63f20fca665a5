from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.pbs.asked import Asked
from slipway.schedulers.pbs.rules import asking

RULE = Rule(
    name="select-on-torque",
    why="`select` is the language of PBS Professional. Torque stores it and does not act on it, "
    "so unless Moab translates it, the job gets one core.",
    bad=asking("select=2:ncpus=28"),
    good=asking("nodes=2:ppn=28"),
    adapter="torque",
)


def find(asked: Asked) -> Iterator[Diagnostic]:
    if given := asked.last.get("select"):
        nodes = given.text.replace("ncpus=", "ppn=").replace("ngpus=", "gpus=")
        message = f"{given} is written for PBS Professional, and Torque does not act on it."
        yield RULE.at(given.origin, "warning", message, f"Write: nodes={nodes}")
