"""The mistakes in a Grid Engine job's keys and arguments."""

from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job, Resources
from slipway.schedulers.arguments.mistakes import mistakes_in, unreadable
from slipway.schedulers.arguments.rules import bad_value, given_twice, job_not_followed
from slipway.schedulers.arguments.rules.unsupported_key import ignored
from slipway.schedulers.arguments.words import origin_of
from slipway.schedulers.sge.asked import STANDARD_TYPES, Asked, GivenResource
from slipway.schedulers.sge.values import READERS, read_value

_EFFECTS = {
    **dict.fromkeys(("-help", "-verify", "-w v", "-w p"), job_not_followed.QUEUES_NOTHING),
    **dict.fromkeys(("-sync y", "-sync yes"), job_not_followed.WAITS),
    "-clear": job_not_followed.SideEffect(
        "warning", "drops all options before it, with the session's folder and log"
    ),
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
    return [*found, *job_not_followed.find(asked.line, _EFFECTS), *_spaces(job)]


def _about_resource(given: GivenResource, asked: Asked) -> Iterator[Diagnostic]:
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


def _spaces(job: Job) -> Iterator[Diagnostic]:
    wanted = job.resources or Resources()
    for key, texts in (("gpu_type", [wanted.gpu_type or ""]), ("features", wanted.features)):
        for text in (each for each in texts if " " in each):
            message = f"{text} has a space, where Grid Engine would start another resource."
            origin = origin_of(job, f"resources.{key}")
            yield bad_value.RULE.at(origin, "error", message, "Spell it as `qhost -F` does.")
