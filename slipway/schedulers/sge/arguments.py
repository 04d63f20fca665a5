"""A job's `script` keys as the options of qsub, in Open OnDemand's spelling and order."""

import math
import re
from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job, Resources
from slipway.schedulers.arguments.amounts import clock, spell_megabytes, spell_start
from slipway.schedulers.arguments.hardware import Hardware
from slipway.schedulers.arguments.options import lenient
from slipway.schedulers.arguments.words import Words
from slipway.schedulers.sge.asked import Asked
from slipway.schedulers.sge.qsub import QSUB, plain_name
from slipway.schedulers.sge.settings import SgeSettings
from slipway.schedulers.sge.values import READERS


def options_for(job: Job, settings: SgeSettings) -> tuple[Words, list[Diagnostic]]:
    """With the conflicts between `resources` and `native`."""
    words, native = _script_keys(job), Words(job)
    native.native()
    hardware = Hardware(words)
    asked = Asked(QSUB.parse(native), settings)
    _add_slots(hardware, asked)
    _add_resources(hardware, asked)
    words.extend(native)  # last, since a -soft in it holds for all that follows
    return words, hardware.conflicts


def variables_by_name(job: Job) -> dict[str, str]:
    """Those that -v would split or unquote, so that qsub must read them from its environment."""
    variables = job.job_environment or {}
    return {name: text for name, text in variables.items() if re.search(r"""[,'"\\\n]""", text)}


def _script_keys(job: Job) -> Words:
    words = Words(job)
    if job.submit_as_hold:
        words.made_by("submit_as_hold", "-h")
    words.option("-r", "rerunnable", lambda yes: "yes" if yes else "no")
    by_name = variables_by_name(job)
    for name, text in (job.job_environment or {}).items():
        variable = name if name in by_name else f"{name}={text}"
        words.made_by(f"job_environment.{name}", "-v", variable)
    if job.copy_environment:
        words.made_by("copy_environment", "-V")
    if job.workdir is None:
        words.added("The job runs in its session folder.", "-wd", job.folder)
    words.option("-wd", "workdir")
    if job.email and any(job.email):
        words.option("-M", "email", ",".join)
    if events := "b" * bool(job.email_on_started) + "ea" * bool(job.email_on_terminated):
        words.made_by("email_on_started" if "b" in events else "email_on_terminated", "-m", events)
    named_by_app = job.origin("job_name").file or job.origin("job_name").fields
    words.option("-N", "job_name", str if named_by_app else plain_name)
    words.option("-e", "error_path")
    words.output("-o")
    words.option("-ar", "reservation_id")
    words.option("-q", "queue_name")
    words.option("-p", "priority")
    words.option("-a", "start_time", spell_start)
    words.option("-l", "wall_time", lambda seconds: f"h_rt={clock(seconds)}")
    words.option("-P", "accounting_id")
    words.option("-t", "job_array_request")
    words.option("-i", "input_path")
    if job.shell_path is None:
        words.added("Most queues ignore the script's first line.", "-S", "/bin/bash")
    words.option("-S", "shell_path")
    if job.error_path is None:
        words.added("Errors go to the session's log.", "-j", "y")
    return words


def _add_slots(hardware: Hardware, native: Asked) -> None:
    nodes, cores = hardware.wanted.nodes or 1, hardware.wanted.cores or 1
    key = "cores" if hardware.wanted.cores else "nodes"
    if rival := native.line.last("-pe"):
        if (hardware.wanted.cores or nodes > 1) and native.slots != nodes * cores:
            hardware.lose(key, rival)
    elif nodes * cores > 1:
        settings = native.settings
        name = settings.multi_node_environment if nodes > 1 else settings.parallel_environment
        hardware.add(key, "-pe", name.replace("{cores}", str(cores)), str(nodes * cores))


def _add_resources(hardware: Hardware, native: Asked) -> None:
    wanted = hardware.wanted
    cores = max(native.slots // (wanted.nodes or 1), 1) if native.parallel else wanted.cores or 1
    for key, name, text, kind in _resources(wanted, cores, native.settings):
        if name not in native.last:
            hardware.add(key, "-l", name if text == "TRUE" else f"{name}={text}")
        elif (
            native.amount(name, kind) != lenient(READERS[kind], text)
            if kind
            else native.last[name].text.lower() != text.lower()
        ):
            hardware.lose(key, native.last[name].argument)


def _resources(
    wanted: Resources, cores: int, settings: SgeSettings
) -> Iterator[tuple[str, str, str, str]]:
    """Each key under `resources` with its resource's name, value and, for an amount, type."""
    if wanted.memory_mb:
        share = math.ceil(wanted.memory_mb / (cores if settings.memory_per_core else 1))
        yield "memory", settings.memory_resource, spell_megabytes(share), "MEMORY"
    if wanted.gpus:
        gpus = f"{wanted.gpus / cores:.6g}" if settings.gpus_per_core else str(wanted.gpus)
        yield "gpus", settings.gpu_resource, gpus, "DOUBLE"
    if wanted.gpus and wanted.gpu_type:
        yield "gpu_type", settings.gpu_type_resource, wanted.gpu_type, ""
    for feature in wanted.features:
        name, _, value = feature.partition("=")
        yield "features", name, value or "TRUE", ""
