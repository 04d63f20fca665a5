"""A job's `script` keys as the options of sbatch, in Open OnDemand's spelling and order."""

from collections.abc import Iterator

from slipway.model.job import Job, Resources
from slipway.schedulers.arguments.amounts import clock, local_time, spell_megabytes
from slipway.schedulers.arguments.words import Words


def options_for(job: Job) -> Words:
    words = Words(job)
    if job.submit_as_hold:
        words.made_by("submit_as_hold", "-H")
    if job.rerunnable is not None:
        words.made_by("rerunnable", "--requeue" if job.rerunnable else "--no-requeue")
    if job.workdir is None:
        words.added("The job runs in its session folder.", "-D", job.folder)
    words.option("-D", "workdir")
    words.option("--mail-user", "email", ",".join)
    _mail_type(job, words)
    words.option("-J", "job_name")
    words.option("-i", "input_path")
    words.output("-o")
    words.option("-e", "error_path")
    words.option("--reservation", "reservation_id")
    words.option("-p", "queue_name")
    words.option("--priority", "priority")
    words.option("--begin", "start_time", lambda moment: local_time(moment, "%Y-%m-%dT%H:%M:%S"))
    words.option("-A", "accounting_id")
    words.option("-t", "wall_time", clock)
    words.option("-a", "job_array_request")
    words.option("--qos", "qos")
    words.option("--gpus-per-node", "gpus_per_node")
    words.option("-n", "cores")
    _export(job, words)
    for key, flag, value in resource_options(job.resources):
        words.made_by(f"resources.{key}", flag, value)
    words.native()
    return words


def resource_options(resources: Resources | None) -> Iterator[tuple[str, str, str]]:
    """Each key under `resources` with its option and value. The job has one task on each node."""
    if resources is None:
        return
    if resources.nodes is not None:
        yield "nodes", "--nodes", str(resources.nodes)
    if resources.cores is not None:
        yield "cores", "--cpus-per-task", str(resources.cores)
    if resources.memory_mb is not None:
        yield "memory", "--mem", spell_megabytes(resources.memory_mb)
    if resources.gpus:
        parts = ["gpu", resources.gpu_type, str(resources.gpus)]
        yield "gpus", "--gres", ":".join(filter(None, parts))
    if resources.features:
        yield "features", "--constraint", "&".join(resources.features)


def _mail_type(job: Job, words: Words) -> None:
    started, ended = job.email_on_started, job.email_on_terminated
    if started:
        words.made_by("email_on_started", "--mail-type", "ALL" if ended else "BEGIN")
    elif ended:
        words.made_by("email_on_terminated", "--mail-type", "END")
    elif started is False and ended is False:
        words.made_by("email_on_started", "--mail-type", "NONE")


def _export(job: Job, words: Words) -> None:
    """Names only: the values go through sbatch's environment, where a comma splits nothing."""
    names = [*(["ALL"] if job.copy_environment else []), *(job.job_environment or ())]
    if names:
        key = "job_environment" if job.job_environment else "copy_environment"
        words.made_by(key, "--export", ",".join(names))
    else:
        words.added("The job starts from a login's environment.", "--export", "NONE")
