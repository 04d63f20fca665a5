"""A job as the arguments of PBS's qsub, in Open OnDemand's order."""

import re
from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job, Resources
from slipway.schedulers.arguments.amounts import clock, spell_start
from slipway.schedulers.arguments.rules.unsupported_key import ignored
from slipway.schedulers.arguments.words import Words
from slipway.schedulers.pbs.chunk_edits import Wanted, add_chunk, complete, conflict, on_each_node
from slipway.schedulers.pbs.family import mail_points, variable_list
from slipway.schedulers.pbs.qsub import QSUB, plain_name
from slipway.schedulers.pbs.selection import asked_of_pbs
from slipway.schedulers.pbs.values import spell_size


def for_the_script(job: Job) -> dict[str, str]:
    """qsub garbles or refuses quotes and backslashes in a variable, however they are quoted."""
    return {k: v for k, v in (job.job_environment or {}).items() if re.search(r"""['"\\\n]""", v)}


def for_qsub(job: Job) -> dict[str, str]:
    garbled = for_the_script(job)
    return {k: v for k, v in (job.job_environment or {}).items() if k not in garbled}


def script_keys(job: Job) -> Words:
    words = Words(job)
    if job.submit_as_hold:
        words.made_by("submit_as_hold", "-h")
    words.option("-r", "rerunnable", lambda yes: "y" if yes else "n")
    words.option("-M", "email", ",".join)
    if points := mail_points(job):
        words.made_by("email_on_started" if "b" in points else "email_on_terminated", "-m", points)
    named_by_app = job.origin("job_name").file or job.origin("job_name").fields
    words.option("-N", "job_name", str if named_by_app else plain_name)
    words.option("-S", "shell_path")
    words.output("-o")
    words.option("-e", "error_path")
    words.option("-q", "reservation_id" if job.queue_name is None else "queue_name")
    words.option("-p", "priority")
    words.option("-a", "start_time", spell_start)
    words.option("-A", "accounting_id")
    words.option("-l", "wall_time", lambda seconds: f"walltime={clock(seconds)}")
    if variables := for_qsub(job):
        words.made_by("job_environment", "-v", variable_list(variables)[0])
    if job.copy_environment:
        words.made_by("copy_environment", "-V")
    if job.error_path is None:
        words.added("Errors go to the session's log.", "-j", "oe")
    words.option("-J", "job_array_request")
    return words


def beyond_pbs(job: Job, version: str) -> Iterator[Diagnostic]:
    if job.copy_environment and version.startswith("23.06"):
        because = f"qsub -V exports nothing in OpenPBS {version}"
        yield ignored(job, "copy_environment", because, "Name the variables in job_environment.")
    if job.args:
        fix = "Pass the values in job_environment."
        yield ignored(job, "args", "PBS gives a job script no arguments", fix)
    if job.input_path:
        fix = "Redirect the input in template/script.sh."
        yield ignored(job, "input_path", "PBS gives a job no input", fix)
    if job.qos:
        yield ignored(job, "qos", "PBS has no QoS", "Choose a queue, or a project with -P.")
    if job.reservation_id and job.queue_name is not None:
        because = "on PBS a reservation is a queue, and the job names another queue"
        yield ignored(job, "reservation_id", because, "Keep only one of them.")


def add_hardware(words: Words, gpu_type_resource: str) -> list[Diagnostic]:
    """After `native`, since PBS takes only one select."""
    job = words.job
    wanted, found = on_each_node(job, "ncpus", "ngpus")
    resources = job.resources or Resources()
    if resources.memory_mb:
        wanted.append(Wanted("resources.memory", "mem", spell_size(resources.memory_mb)))
    if resources.gpu_type and resources.gpus != 0:
        wanted.append(Wanted("resources.gpu_type", gpu_type_resource, resources.gpu_type))
    for feature in resources.features:
        name, _, value = feature.partition("=")
        wanted.append(Wanted("resources.features", name, value or "True"))
    if not wanted and not resources.nodes:
        return found
    asked = asked_of_pbs(QSUB.parse(words))
    found += [
        conflict(each.path, asked.last[each.name]) for each in wanted if each.name in asked.last
    ]
    if chunks := asked.chunks("select"):
        found += complete(words, asked.last["select"], chunks, wanted)
    elif "select" in asked.last:
        return found
    elif job.resources or "place" in asked.last:
        add_chunk(words, "select", wanted)
    else:
        for each in wanted:
            words.made_by(each.path, "-l", str(each))
    if (resources.nodes or 1) > 1 and "place" not in asked.last:
        words.made_by("resources.nodes", "-l", "place=scatter")
    return found
