from collections.abc import Mapping
from typing import Literal

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job
from slipway.model.rule import Rule

RULE = Rule(
    name="native-shape",
    why="`native` is in one scheduler's own language: a list of arguments for most, a mapping "
    "for HTCondor, and either for Torque. An app written for one does not run on another.",
    bad={"submit.yml": 'script:\n  native:\n    resources:\n      nodes: "1:ppn=4"\n'},
    good={"submit.yml": "script:\n  resources:\n    nodes: 1\n    cores: 4\n"},
)


def find(job: Job, scheduler: str, wanted: Literal["list", "mapping"]) -> list[Diagnostic]:
    given = "mapping" if isinstance(job.native, Mapping) else "list"
    if not job.native or given == wanted:
        return []
    message = f"native is a {given}, but {scheduler} takes a {wanted}."
    fix = f"Write native as a {wanted}, or use script.resources, which suits every scheduler."
    return [RULE.at(job.origin("native"), "error", message, fix)]
