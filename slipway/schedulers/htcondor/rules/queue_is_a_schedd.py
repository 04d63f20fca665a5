from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job
from slipway.model.rule import Rule
from slipway.schedulers.htcondor.rules import describing

RULE = Rule(
    name="queue-is-a-schedd",
    why="HTCondor has no queues. As in Open OnDemand, `queue_name` names the schedd that takes "
    "the job, and jobs are followed and cancelled only on the cluster's own schedd.",
    bad={"submit.yml": "script:\n  queue_name: gpu\n"},
    good=describing("request_gpus", "1"),
    adapter="htcondor",
)


def find(job: Job) -> Iterator[Diagnostic]:
    if job.queue_name:
        message = (
            f"HTCondor has no queues, and takes {job.queue_name} for the name of a schedd. "
            "Slipway can follow and cancel a job only on the cluster's own."
        )
        fix = "Leave the queue blank. For another schedd, add a cluster with it as submit_host."
        yield RULE.at(job.origin("queue_name"), "warning", message, fix)
