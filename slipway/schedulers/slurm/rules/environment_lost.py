from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import CommandLine
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="environment-lost",
    why="`job_environment` reaches a Slurm job through `--export`. A second `--export` in "
    "`native` replaces that one, and the job never sees the variables that it leaves out.",
    bad=example("--export=NONE", script="  job_environment:\n    MODE: fast\n"),
    good=example(script="  job_environment:\n    MODE: fast\n"),
)


def find(job: Job, line: CommandLine) -> Iterator[Diagnostic]:
    if not job.job_environment or not (export := line.last("--export")):
        return
    for name, value in job.job_environment.items():
        if not name or any(letter in name for letter in ",=\0") or "\0" in value:
            message = f"The variable {name!r} has a name or value that no environment can hold."
            fix = "Name it with letters, digits and _."
            yield RULE.at(job.origin("job_environment"), "error", message, fix)
            return
    exported = {each.partition("=")[0] for each in (export.text or "").split(",")}
    lost = [name for name in job.job_environment if name not in exported]
    if lost and exported.isdisjoint({"ALL", "all"}):
        message = f"{export} keeps {', '.join(lost)} of job_environment from the job."
        fix = "Remove it, and set every variable under job_environment."
        yield RULE.at(export.origin, "warning", message, fix)
