"""A verdict as a warning, beside the field that made the part of the request which it is about."""

from collections.abc import Iterator
from dataclasses import replace

from slipway.model.diagnostics import NOWHERE, Diagnostic, Origin, found_at
from slipway.model.form import Form
from slipway.model.job import Job
from slipway.schedulers.arguments.words import origin_of
from slipway.schedulers.base import Submission
from slipway.schedulers.matching.summary import start_in_words

# By part of the request, the keys under `script` that may have made it.
_KEYS = {
    "nodes": ("resources.nodes",),
    "cores": ("resources.cores", "cores"),
    "memory_mb": ("resources.memory",),
    "gpus": ("resources.gpus", "gpus_per_node"),
    "gpu_type": ("resources.gpu_type",),
    "features": ("resources.features",),
    "seconds": ("wall_time",),
    "queue": ("queue_name",),
    "account": ("accounting_id",),
    "qos": ("qos",),
    "reservation": ("reservation_id",),
}


def with_verdict_problems(submission: Submission, job: Job, form: Form) -> Submission:
    """Only ever a warning, since the inventory may be stale."""
    verdict = submission.verdict
    if verdict is None or verdict.outlook not in ("never", "waits"):
        return submission
    origins = [each for part in verdict.about for each in _origins(part, submission, job)]
    origin, field = next(
        ((each, name) for each in origins for name in each.fields if _is_open(form, name)),
        (next((each for each in origins if each.file), NOWHERE), None),
    )

    def placed(found: Diagnostic) -> Diagnostic:
        if found.rule != "cannot-run" or not origin.file:
            return found
        return replace(found, file=origin.file, line=origin.line, field=field)

    diagnostics = tuple(map(placed, submission.diagnostics))
    if verdict.outlook == "waits":
        message = f"This job will wait: {verdict.wait}."
        when = start_in_words(verdict) if verdict.starts_at else None
        diagnostics += (found_at(origin, "must-wait", "warning", message, when, field=field),)
    return replace(submission, diagnostics=diagnostics)


def _origins(part: str, submission: Submission, job: Job) -> Iterator[Origin]:
    """The scheduler's own goes first, since it knows which of two arguments counts."""
    if part in submission.origins:
        made_by_key = [origin_of(job, key) for key in _KEYS.get(part, ())]
        if part == "gpu_type" and submission.origins[part] == origin_of(job, "resources.gpus"):
            yield from made_by_key  # the one argument holds both the type and the count
        yield submission.origins[part]
    else:
        yield from (job.origins[key] for key in _KEYS.get(part, ()) if key in job.origins)


def _is_open(form: Form, name: str) -> bool:
    field = form.by_name.get(name)
    return bool(field and not (field.fixed or field.hidden or field.widget == "hidden_field"))
