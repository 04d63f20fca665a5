from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.pbs.asked import Asked
from slipway.schedulers.pbs.rules import asking

RULE = Rule(
    name="needs-moab",
    why="Torque takes `procs` and `gpus` outside `nodes`, but only Moab acts on them. Under "
    "`pbs_sched` the first never starts, and the second gives no GPU. `v2.slipway.moab: true` in "
    "the cluster's file says that Moab schedules it.",
    bad=asking("procs=4"),
    good=asking("nodes=1:ppn=4"),
    adapter="torque",
)

_WITHOUT_MOAB = {"procs": ("never starts", "ppn"), "gpus": ("gets no GPU", "gpus")}


def find(asked: Asked) -> Iterator[Diagnostic]:
    for name, (effect, meant) in _WITHOUT_MOAB.items():
        if given := asked.last.get(name):
            message = f"With {given} the job {effect}, unless Moab schedules this cluster."
            yield RULE.at(given.origin, "warning", message, f"Write: nodes=1:{meant}={given.text}")
