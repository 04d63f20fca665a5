"""The mistakes in a Grid Engine job's keys and arguments."""

from collections.abc import Iterator

from slipway.checks.rules.arguments import bad_value, given_twice
from slipway.checks.rules.arguments.unsupported_key import ignored
from slipway.diagnostics import Diagnostic, Severity
from slipway.job import Job
from slipway.schedulers.mistakes import mistakes_in
from slipway.schedulers.options import CommandLine
from slipway.schedulers.pbs.resource_mistakes import unreadable
from slipway.schedulers.sge.asked import STANDARD_TYPES, Asked, Given
from slipway.schedulers.sge.values import READERS, read_value
from slipway.schedulers.slurm.rules import job_not_followed

_QUEUES_NOTHING: tuple[Severity, str] = ("error", "makes qsub queue no job")
_WAITS: tuple[Severity, str] = ("warning", "makes qsub stay with the job, so the launch times out")
_EFFECTS: dict[str, tuple[Severity, str]] = {
    **dict.fromkeys(("-help", "-verify", "-w v", "-w p"), _QUEUES_NOTHING),
    **dict.fromkeys(("-sync y", "-sync yes"), _WAITS),
    "-clear": ("warning", "drops all options before it, with the session's folder and log"),
}
_NAMES_OF_OTHERS = {"walltime": "-l h_rt=HH:MM:SS", "select": "-pe NAME SLOTS"}


def sge_mistakes(job: Job, asked: Asked) -> list[Diagnostic]:
    found = mistakes_in(asked.line)
    explained = {(each.file, each.line) for each in found if each.severity == "error"}
    for given in asked.every:
        origin = given.origin
        if (origin.file, origin.line) not in explained:
            found += _about_resource(given, asked)
    if job.qos:
        fix = "Choose a queue or a project instead."
        found.append(ignored(job, "qos", "Grid Engine has no QoS", fix))
    return [*found, *_not_followed(asked.line)]


def _about_resource(given: Given, asked: Asked) -> Iterator[Diagnostic]:
    origin, later = given.origin, asked.last[given.name]
    types = {asked.settings.memory_resource: "MEMORY", **STANDARD_TYPES}
    if given.name == "slots":
        message = f"Grid Engine refuses {given}: slots come from a parallel environment."
        fix = f'Write: "-pe", "{asked.settings.parallel_environment}", "{given.text}"'
        yield bad_value.RULE.at(origin, "error", message, fix)
    elif given.name in _NAMES_OF_OTHERS:
        message = f"{given} is how PBS asks. Grid Engine has it only if your site defined it."
        yield bad_value.RULE.at(origin, "warning", message, f"Use {_NAMES_OF_OTHERS[given.name]}.")
    elif given.name in types:
        yield from unreadable(given.name, given.text, origin, READERS[types[given.name]])
    elif not given.text:
        yield from unreadable(given.name, "", origin, read_value)
    if given.text != later.text and (origin.file or origin.fields):
        yield given_twice.replaced(given.name, given, later)


def _not_followed(line: CommandLine) -> Iterator[Diagnostic]:
    for argument in line.arguments:
        if str(argument) in _EFFECTS:
            severity, effect = _EFFECTS[str(argument)]
            message = f"{argument} {effect}."
            yield job_not_followed.RULE.at(argument.origin, severity, message, "Remove it.")
