from collections.abc import Iterator
from dataclasses import replace

from slipway.model.diagnostics import Diagnostic, Origin
from slipway.model.rule import Rule
from slipway.schedulers.htcondor.description import Description
from slipway.schedulers.htcondor.rules import describing

RULE = Rule(
    name="bad-submit-line",
    why="Each entry of `native` becomes one `KEY = VALUE` line of the submit description. "
    "Statements such as `queue` are Slipway's to write, and no argument or variable can hold "
    "a line break.",
    bad=describing("queue", "2"),
    good=describing("request_cpus", "2"),
    adapter="htcondor",
)


def find(description: Description) -> Iterator[Diagnostic]:
    for line in description.lines.values():
        if not line.is_setting:
            message = f"{line.key} is no key that a submit description can set."
            fix = "Use a command such as request_cpus, or +Name for an attribute of the job."
            yield RULE.at(line.origin, "error", message, fix)
    job = description.job
    items = {f"job_environment.{name}": text for name, text in (job.job_environment or {}).items()}
    for path, text in {**items, "args": "".join(job.args or ())}.items():
        if "\n" in text or "\r" in text:
            origin = job.origins.get(path) or job.origin(path.partition(".")[0])
            message = f"{path} holds a line break, which HTCondor cannot pass to a job."
            found = RULE.at(origin, "error", message, "Put it on one line.")
            yield replace(found, field=next((f for f in origin.fields if f in job.typed), None))


def not_one_value(key: str, origin: Origin) -> Diagnostic:
    message = f"native.{key} is a list or a mapping, but HTCondor takes one value for each key."
    return RULE.at(origin, "error", message, "Write it as one text, or use script.resources.")
