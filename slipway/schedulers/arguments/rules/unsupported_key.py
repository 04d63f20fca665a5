from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job
from slipway.model.rule import Rule
from slipway.schedulers.arguments.words import origin_of

RULE = Rule(
    name="unsupported-key",
    why="Not every scheduler has a way to say what a `script` key asks for. The job is "
    "submitted without it.",
    bad={"submit.yml": "script:\n  qos: high\n"},
    good={"submit.yml": "script:\n  queue_name: high\n"},
    adapter="pbspro",
)


def ignored(job: Job, path: str, because: str, fix: str = "Remove it.") -> Diagnostic:
    """`path` is dotted, under `script`; `because` reads as "PBS has no QoS"."""
    return RULE.at(origin_of(job, path), "warning", f"script.{path} is ignored: {because}.", fix)
