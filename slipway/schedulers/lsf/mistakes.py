"""The mistakes in an LSF job's keys and arguments."""

from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job
from slipway.schedulers.arguments.mistakes import mistakes_in
from slipway.schedulers.arguments.rules import bad_value, exclusive_options, job_not_followed
from slipway.schedulers.arguments.rules.unsupported_key import ignored
from slipway.schedulers.lsf.asked import Asked
from slipway.schedulers.lsf.bsub import INTERACTIVE
from slipway.schedulers.lsf.requirement import reserved_memory

_EFFECTS = {
    **dict.fromkeys(("-h", "-V"), job_not_followed.QUEUES_NOTHING),
    **{f"-{name}": job_not_followed.WAITS for name in ("K", *INTERACTIVE)},
    "-pack": job_not_followed.TAKES_NO_SCRIPT,
}
_TOO_LITTLE_MB = 64  # no session starts in this


def lsf_mistakes(job: Job, asked: Asked) -> list[Diagnostic]:
    return [
        *mistakes_in(asked.line),
        *_beyond_lsf(job),
        *job_not_followed.find(asked.line, _EFFECTS),
        *_second_span(asked),
        *_forgotten_units(asked),
    ]


def _beyond_lsf(job: Job) -> Iterator[Diagnostic]:
    if job.qos:
        fix = "Choose a queue, or a service class with -sla."
        yield ignored(job, "qos", "LSF has no QoS", fix)
    if job.job_environment and job.shell_path and job.origin("shell_path").file:
        because = "with shell_path, LSF starts the job from a login's environment"
        yield ignored(job, "job_environment", because, "Remove shell_path.")


def _second_span(asked: Asked) -> Iterator[Diagnostic]:
    for later in asked.spans[1:2]:
        message = f"bsub takes only one span, and gets {asked.spans[0]} and {later}."
        yield exclusive_options.RULE.at(later.origin, "warning", message, "Keep only one of them.")


def _forgotten_units(asked: Asked) -> Iterator[Diagnostic]:
    sizes = [(each, each.value) for each in asked.line.every("-M")]
    sizes += [(each, reserved_memory(each.value)[0]) for each in asked.requirements]
    for argument, size in sizes:
        if size and size.isdecimal() and 0 < (asked.megabytes(size) or 0) <= _TOO_LITTLE_MB:
            message = f"{argument} has no unit, so it means {size} {asked.settings.memory_unit}."
            fix = (
                f"Add the unit, as in {size}{'GB' if int(size) <= 512 else 'MB'}. If the site "
                "counts in another unit, have an admin set v2.slipway.memory_unit."
            )
            yield bad_value.RULE.at(argument.origin, "warning", message, fix)
