"""A job's `script` keys as the options of bsub, in Open OnDemand's spelling and order."""

import math
from dataclasses import replace

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job, Word
from slipway.schedulers.arguments.amounts import local_time
from slipway.schedulers.arguments.hardware import Hardware
from slipway.schedulers.arguments.words import Words
from slipway.schedulers.lsf.asked import Asked
from slipway.schedulers.lsf.bsub import BSUB
from slipway.schedulers.lsf.settings import LsfSettings
from slipway.schedulers.lsf.values import Gpus, spell_size


def options_for(job: Job, settings: LsfSettings) -> tuple[Words, list[Diagnostic]]:
    """With the conflicts between `resources` and `native`."""
    words, native = _script_keys(job), Words(job)
    native.native()
    hardware = Hardware(words)
    asked = Asked(BSUB.parse(native), settings)
    if _is_placed(job):
        _add_tasks(hardware, asked)
    _add_memory(hardware, asked)
    _add_gpus(hardware, asked)
    if features := hardware.wanted.features:
        hardware.add("features", "-R", f"select[{' && '.join(map(_selecting, features))}]")
    words.extend(native)
    return words, hardware.conflicts


def _script_keys(job: Job) -> Words:
    words = Words(job)
    words.option("-P", "accounting_id")
    words.option("-cwd", "workdir")
    if job.job_array_request is None:
        words.option("-J", "job_name")
    else:
        because = job.origin("job_name").added_because
        origin = replace(job.origin("job_array_request"), added_because=because)
        name = f"{job.job_name or 'job'}[{job.job_array_request}]"
        words += [Word("-J", origin), Word(name, origin)]
    words.option("-q", "queue_name")
    words.option("-U", "reservation_id")
    words.option("-sp", "priority")
    if job.submit_as_hold:
        words.made_by("submit_as_hold", "-H")
    if job.rerunnable is not None:
        words.made_by("rerunnable", "-r" if job.rerunnable else "-rn")
    words.option("-b", "start_time", lambda moment: local_time(moment, "%Y:%m:%d:%H:%M"))
    words.option("-W", "wall_time", lambda seconds: str(seconds // 60 or int(seconds > 0)))
    # -L starts from a login's environment, which would lose the app's variables.
    if job.origin("shell_path").file or not (job.job_environment or job.copy_environment):
        words.option("-L", "shell_path")
    if not _is_placed(job):
        words.option("-n", "cores")
    _environment(job, words)
    words.option("-i", "input_path")
    words.output("-o")
    words.option("-e", "error_path")
    if job.email_on_started:
        words.made_by("email_on_started", "-B")
    if job.email_on_terminated:
        words.made_by("email_on_terminated", "-N")
    if job.email and any(job.email):
        words.option("-u", "email", ",".join)
    return words


def _environment(job: Job, words: Words) -> None:
    """Names only: the values go through bsub's environment. LSF takes `none` only alone."""
    names = list(job.job_environment or ())
    if job.copy_environment is not None:
        passed = ["all", *names] if job.copy_environment else names or ["none"]
        words.made_by("copy_environment", "-env", ",".join(passed))


def _is_placed(job: Job) -> bool:
    return bool(job.resources and (job.resources.nodes or job.resources.cores))


def _add_tasks(hardware: Hardware, native: Asked) -> None:
    nodes, cores = hardware.wanted.nodes or 1, hardware.wanted.cores
    key = "cores" if cores else "nodes"
    if rival := native.line.last("-nnodes"):
        hardware.lose(key, rival)
        return
    if not (rival := native.line.last("-n")):
        hardware.add(key, "-n", str(nodes * (cores or 1)))
    elif cores and native.tasks != nodes * cores:
        hardware.lose(key, rival)
    tasks = native.tasks if rival else nodes * (cores or 1)
    span = {"hosts": "1"} if nodes == 1 else {"ptile": str(math.ceil(tasks / nodes))}
    if native.spans and native.spans[-1].value.span != span:
        hardware.lose("nodes" if hardware.wanted.nodes else key, native.spans[-1])
    elif not native.spans and not native.is_compound:
        hardware.add(key, "-R", *(f"span[{name}={value}]" for name, value in span.items()))


def _add_memory(hardware: Hardware, native: Asked) -> None:
    """rusage sets it aside, and -M holds the job to it."""
    wanted = hardware.wanted
    if not wanted.memory_mb:
        return
    tasks = native.line.value("-n")
    cores = math.ceil(tasks / (wanted.nodes or 1)) if tasks else wanted.cores or 1
    share = math.ceil(wanted.memory_mb / (cores if native.settings.memory_per_core else 1))
    if not (rival := native.reserving("mem")):
        hardware.add("memory", "-R", f"rusage[mem={spell_size(share)}]")
    elif native.memory_mb(cores) != wanted.memory_mb:
        hardware.lose("memory", rival)
        return
    if not (rival := native.line.last("-M")):
        hardware.add("memory", "-M", spell_size(share))
    elif native.megabytes(rival.value) != share:
        hardware.lose("memory", rival)


def _add_gpus(hardware: Hardware, native: Asked) -> None:
    count, model = hardware.wanted.gpus, hardware.wanted.gpu_type
    if not count:
        return
    if not (rival := native.line.last("-gpu") or native.reserving("ngpus_physical")):
        hardware.add("gpus", "-gpu", f"num={count}" + (f":gmodel={model}" if model else ""))
    elif native.gpus != Gpus(count, model=model):
        hardware.lose("gpus", rival)


def _selecting(feature: str) -> str:
    name, _, value = feature.partition("=")
    if not value:
        return name
    return f"{name}=={value}" if value.replace("_", "").isalnum() else f"{name}=='{value}'"
