from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job
from slipway.model.rule import Rule
from slipway.model.wording import listed
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="ignored-locally",
    why="The `local` cluster starts a job at once, with all of this machine. It runs apps that "
    "were written for a scheduler, and leaves out what only a scheduler understands.",
    bad=example("--nodes=2"),
    good=example(script="  wall_time: 3600\n"),
    adapter="local",
)

_IGNORED = (
    *("native", "queue_name", "accounting_id", "qos", "reservation_id", "submit_as_hold"),
    *("start_time", "job_array_request", "email_on_started", "email_on_terminated"),
)


def ignored_keys(job: Job) -> list[str]:
    keys = [key for key in _IGNORED if getattr(job, key)]
    if job.resources and job.resources.gpus and job.resources.gpu_type:
        keys.append("resources.gpu_type")
    if job.resources and job.resources.features:
        keys.append("resources.features")
    return keys


def find(job: Job) -> list[Diagnostic]:
    if not (keys := ignored_keys(job)):
        return []
    message = f"This machine has no scheduler, so it ignores {listed(keys)}."
    return [RULE.at(job.origin(keys[0]), "note", message)]
