"""A job as a submit description. The keys and their defaults are Open OnDemand's."""

import re
from collections.abc import Iterator, Mapping

from slipway.model.cluster import Cluster
from slipway.model.diagnostics import Diagnostic, Origin
from slipway.model.job import Job, Resources
from slipway.schedulers.arguments.hardware import counts_on_each_node
from slipway.schedulers.arguments.rules import given_twice, resources_conflict
from slipway.schedulers.arguments.rules.unsupported_key import ignored
from slipway.schedulers.arguments.words import origin_of
from slipway.schedulers.htcondor.description import Description, SubmitLine, name_of, quoted_list
from slipway.schedulers.htcondor.expressions import quoted
from slipway.schedulers.htcondor.rules import bad_line
from slipway.schedulers.htcondor.states import OVER_TIME_CODE, SESSION

KEEPS_LOG = "A job that is started again adds to its log."
_MAILS_AT_START_SINCE = (24, 10)
_MEGABYTES_PER_CORE = 1024
# HTCondor only holds a job at its limit, and misses one that began in its shadow's first second.
_OVER_TIME = (
    f"HoldReasonCode =?= {OVER_TIME_CODE} || "
    "(JobStatus == 2 && time() - JobCurrentStartDate > AllowedExecuteDuration)"
)
_COMBINED = ("requirements", "require_gpus", "periodic_remove", "environment")
_RESOURCE_OF = {"request_cpus": "cores", "request_memory": "memory", "request_gpus": "gpus"}


def describe(
    job: Job, cluster: Cluster, version: tuple[int, ...] | None
) -> tuple[Description, list[Diagnostic]]:
    description, keys = Description(job), cluster.section("job")
    description.added("The cluster's default.", universe=keys.get("default_universe") or "vanilla")
    _add_files(description)
    _add_script_keys(description)
    found = [*_add_mail(description, version), *_add_resources(description), *_beyond_htcondor(job)]
    for key, value in cluster.section("job", "additional_attributes").items():
        description.put(str(key), value, Origin(added_because="The cluster's file sets this."))
    found += _add_native(description)
    _add_image(description, str(keys.get("default_docker_image") or "ubuntu:latest"))
    description.added("The job script.", executable=job.script_path)
    description.added("It ties the job to its session.", **{f"+{SESSION}": quoted(job.session_id)})
    return description, found


def _add_files(description: Description) -> None:
    job = description.job
    log = job.output_path or job.log_path
    description.added("The session's files.", initialdir=job.folder, output=log, error=log)
    description.added(KEEPS_LOG, erase_output_and_error_on_restart="false")
    description.added("HTCondor's record of the job.", log=f"{job.folder}/job.log")
    for path, key in (
        ("workdir", "initialdir"),
        ("output_path", "output"),
        ("error_path", "error"),
    ):
        if getattr(job, path) not in (job.folder, job.log_path):
            description.made_by(path, key, getattr(job, path))
    description.made_by("input_path", "input", job.input_path)
    description.added(
        "Where the slot shares the file system, the log can be read while the job runs.",
        should_transfer_files="IF_NEEDED",
        transfer_output_files='""',
    )


def _add_script_keys(description: Description) -> None:
    job = description.job
    for path, key in (
        ("job_name", "batch_name"),
        ("priority", "priority"),
        ("accounting_id", "accounting_group"),
        ("submit_as_hold", "hold"),
        ("wall_time", "allowed_execute_duration"),
        ("start_time", "deferral_time"),
        ("cores", "request_cpus"),
        ("gpus_per_node", "request_gpus"),
        ("copy_environment", "getenv"),
    ):
        description.made_by(path, key, getattr(job, path))
    if not job.rerunnable:
        description.added("A session that has ended is not run again.", max_retries=0)
    if job.wall_time is not None:
        description.added("The job ends at its time limit.", periodic_remove=_OVER_TIME)
    if job.cores:
        description.added("1 GB for each core.", request_memory=job.cores * _MEGABYTES_PER_CORE)
    if job.args:
        items = (description.shielded("args", each) for each in job.args)
        description.put("arguments", quoted_list(items), job.origin("args"))
    if job.job_environment:
        items = (
            description.shielded(f"job_environment.{name}", f"{name}={value}")
            for name, value in job.job_environment.items()
        )
        description.put("environment", quoted_list(items), job.origin("job_environment"))


def _add_mail(description: Description, version: tuple[int, ...] | None) -> Iterator[Diagnostic]:
    job, when = description.job, "Never"
    if job.email_on_terminated:
        when = "Complete"
        if job.email_on_started:
            yield ignored(job, "email_on_started", "HTCondor mails at the start or at the end")
    elif job.email_on_started and version and version < _MAILS_AT_START_SINCE:
        yield ignored(job, "email_on_started", "HTCondor mails at the start only from 24.10 on")
    elif job.email_on_started:
        when = "Start"
    path = "email_on_terminated" if job.email_on_terminated else "email_on_started"
    description.made_by(path, "notification", when)
    description.made_by("email", "notify_user", ",".join(job.email) if job.email else None)


def _add_resources(description: Description) -> Iterator[Diagnostic]:
    job = description.job
    resources = job.resources or Resources()
    yield from counts_on_each_node(job)[1]
    description.made_by("resources.cores", "request_cpus", resources.cores)
    description.made_by("resources.memory", "request_memory", resources.memory_mb)
    description.made_by("resources.gpus", "request_gpus", resources.gpus)
    if resources.gpu_type:
        pattern = quoted(re.sub(r"([.+])", r"[\1]", resources.gpu_type))
        description.made_by(
            "resources.gpu_type", "require_gpus", f'regexp({pattern}, DeviceName, "i")'
        )
    if resources.features:
        wanted = " && ".join(map(_has_feature, resources.features))
        description.made_by("resources.features", "requirements", wanted)


def _has_feature(feature: str) -> str:
    name, _, value = feature.partition("=")
    attribute = name if name.isidentifier() else f"'{name}'"
    if not value:
        return f"TARGET.{attribute} =?= true"
    is_literal = re.fullmatch(r"\d+(\.\d+)?|true|false", value, re.IGNORECASE)
    return f"TARGET.{attribute} == {value if is_literal else quoted(value)}"


def _beyond_htcondor(job: Job) -> Iterator[Diagnostic]:
    if job.qos:
        yield ignored(job, "qos", "HTCondor has no QoS", "Use accounting_id or priority.")
    if job.reservation_id:
        fix = "Choose slots with native.requirements."
        yield ignored(job, "reservation_id", "HTCondor has no reservations", fix)
    if job.resources and (job.resources.nodes or 1) > 1:
        fix = "Ask for one node, with more cores."
        yield ignored(job, "resources.nodes", "on HTCondor a session runs in one slot", fix)


def _add_native(description: Description) -> Iterator[Diagnostic]:
    job = description.job
    for written, value in job.native.items() if isinstance(job.native, Mapping) else ():
        key, path = str(written).strip(), f"native.{written}"
        name, origin = name_of(key), origin_of(job, path)
        earlier = description.lines.get(name)
        if isinstance(value, Mapping | list):
            yield bad_line.not_one_value(key, origin)
        elif name in ("executable", f"+{SESSION}".lower()):
            fix = "Start the program from template/script.sh." if name[0] != "+" else "Remove it."
            yield ignored(job, path, "Slipway sets it", fix)
        elif value is not None and str(value).strip():
            description.made_by(path, key, value)
            line = description.lines[name]
            if earlier and name in _COMBINED:
                description.put(key, _combined(earlier, line), origin)
            elif earlier and earlier.value != line.value:
                yield from _replacing(job, earlier, line)


def _combined(earlier: SubmitLine, later: SubmitLine) -> str:
    text = later.value.strip()
    if later.name != "environment":
        operator = "||" if later.name == "periodic_remove" else "&&"
        return f"({earlier.value}) {operator} ({text})"
    # Both in the newer syntax. The older has no quotes, and semicolons between variables.
    first, second = (
        each
        if each.startswith('"')
        else quoted_list(filter(None, map(str.lstrip, each.split(";"))))
        for each in (earlier.value, text)
    )
    return f"{first[:-1]} {second[1:]}"


def _replacing(job: Job, earlier: SubmitLine, later: SubmitLine) -> Iterator[Diagnostic]:
    resource = _RESOURCE_OF.get(later.name)
    if resource and getattr(job.resources, resource.replace("memory", "memory_mb"), None):
        yield resources_conflict.between(resource, f"native.{later.key}", later.origin)
    elif earlier.origin.file or earlier.origin.fields:
        yield given_twice.replaced(later.key, earlier, later)


def _add_image(description: Description, default: str) -> None:
    universe = (description.value("universe") or "").lower()
    if universe == "container" and (docker := description.lines.pop("docker_image", None)):
        description.put("container_image", docker.value, docker.origin)
    if universe not in ("docker", "container"):
        return
    if description.lines["should_transfer_files"].origin.added_because:
        description.added("A container sees only what is sent.", should_transfer_files="YES")
    if not description.value(f"{universe}_image"):
        description.added("The cluster's default.", **{f"{universe}_image": default})
