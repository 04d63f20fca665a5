"""A job as the arguments of Torque's qsub, in Open OnDemand's order for each form of `native`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job, Resources, Word
from slipway.schedulers.arguments.amounts import clock, spell_start
from slipway.schedulers.arguments.words import Words
from slipway.schedulers.pbs.asked import Asked, read_asked
from slipway.schedulers.pbs.chunk_edits import Wanted, add_chunk, complete, conflict, on_each_node
from slipway.schedulers.pbs.chunks import read_nodes
from slipway.schedulers.pbs.family import mail_points, variable_list
from slipway.schedulers.pbs.values import spell_size
from slipway.schedulers.torque.qsub import QSUB

# Job attributes, as `native.headers` names them. Any other goes to -W.
_FLAGS = {"Hold_Types": "-h", "fault_tolerant": "-f"}
_OPTIONS = {
    "Account_Name": "-A",
    "Checkpoint": "-c",
    "Error_Path": "-e",
    "Execution_Time": "-a",
    "Job_Name": "-N",
    "Join_Path": "-j",
    "Keep_Files": "-k",
    "Mail_Points": "-m",
    "Mail_Users": "-M",
    "Output_Path": "-o",
    "Priority": "-p",
    "Rerunable": "-r",
    "Shell_Path_List": "-S",
    "User_List": "-u",
    "init_work_dir": "-d",
    "job_arguments": "-F",
    "job_array_request": "-t",
    "queue": "-q",
}

_Values = dict[str, tuple[str, str]]  # by name: the path under `script` that gave it, and its text


def asked_of_torque(words: Iterable[Word]) -> Asked:
    return read_asked(QSUB.parse(words), {"nodes": read_nodes})


def qsub_words(job: Job, *, moab: bool) -> tuple[Words, dict[str, str]]:
    """The arguments, and the variables that qsub must find in its environment."""
    words = Words(job)
    variables = dict(job.job_environment or {})
    if isinstance(job.native, Mapping):
        variables |= {name: text for name, (_, text) in _native(job, "envvars").items()}
        listed, by_name = variable_list(variables)
        _add_for_mapping(words, _resources(job, moab=moab))
    else:
        listed, by_name = ",".join(variables), variables
        _add_for_list(words, _resources(job, moab=moab))
    if variables:
        words.made_by("job_environment" if job.job_environment else "native.envvars", "-v", listed)
    if job.copy_environment:
        words.made_by("copy_environment", "-V")
    if job.error_path is None and not isinstance(job.native, Mapping):
        words.added("Errors go to the session's log.", "-j", "oe")
    words.native()
    return words, by_name


def _add_for_mapping(words: Words, resources: _Values) -> None:
    job = words.job
    headers = _headers(job)
    first = {"queue": headers.pop("queue")} if "queue" in headers else {}
    _add_headers(words, first | headers | _native(job, "headers"))
    _add_resources(words, resources | _native(job, "resources"))


def _add_for_list(words: Words, resources: _Values) -> None:
    headers = _headers(words.job)
    for elsewhere in ("init_work_dir", "Join_Path", "job_array_request"):
        headers.pop(elsewhere, None)
    _add_headers(words, headers)
    _add_resources(
        words, {"walltime": resources.pop("walltime")} if "walltime" in resources else {}
    )
    words.option("-t", "job_array_request")
    _add_resources(words, resources)


def _headers(job: Job) -> _Values:
    mail_key = "email_on_started" if job.email_on_started else "email_on_terminated"
    rerun = None if job.rerunnable is None else "y" if job.rerunnable else "n"
    return _given(
        job_arguments=("args", job.args and " ".join(map(_quoted, job.args))),
        Hold_Types=("submit_as_hold", job.submit_as_hold and "u"),
        Rerunable=("rerunnable", rerun),
        init_work_dir=("workdir", job.workdir or job.folder),
        Mail_Users=("email", job.email and ",".join(job.email)),
        Mail_Points=(mail_key, mail_points(job)),
        Job_Name=("job_name", job.job_name),
        Shell_Path_List=("shell_path", job.shell_path),
        Output_Path=("output_path", job.output_path or job.log_path),
        Error_Path=("error_path", job.error_path),
        Join_Path=("error_path", job.error_path is None and "oe"),
        reservation_id=("reservation_id", job.reservation_id),
        queue=("queue_name", job.queue_name),
        Priority=("priority", job.priority is not None and str(job.priority)),
        Execution_Time=("start_time", job.start_time and spell_start(job.start_time)),
        Account_Name=("accounting_id", job.accounting_id),
        job_array_request=("job_array_request", job.job_array_request),
    )


def _resources(job: Job, *, moab: bool) -> _Values:
    older = moab and job.resources is None  # otherwise cores and GPUs go into `nodes`
    return _given(
        walltime=("wall_time", job.wall_time is not None and clock(job.wall_time)),
        qos=("qos", job.qos),
        gpus=("gpus_per_node", older and job.gpus_per_node),
        procs=("cores", older and job.cores),
    )


def _given(**settings: tuple[str, Any]) -> _Values:
    return {name: (path, str(value)) for name, (path, value) in settings.items() if value}


def _quoted(argument: str) -> str:
    """Torque splits -F at spaces, outside of quotes."""
    if argument and not any(character in argument for character in " '\""):
        return argument
    return f"'{argument}'" if '"' in argument else f'"{argument}"'


def _native(job: Job, part: str) -> _Values:
    given = job.native.get(part) if isinstance(job.native, Mapping) else None
    return {
        str(name): (
            f"native.{part}.{name}",
            str(value).lower() if value is True or value is False else str(value),
        )
        for name, value in (given.items() if isinstance(given, Mapping) else ())
        if value is not None
    }


def _add_headers(words: Words, headers: _Values) -> None:
    for name, (path, text) in headers.items():
        if name in _FLAGS:
            if text.lower() not in ("n", "false", "f", "0", ""):
                words.made_by(path, _FLAGS[name])
        elif name in _OPTIONS:
            words.made_by(path, _OPTIONS[name], text)
        else:
            words.made_by(
                path, "-W", f"x=advres:{text}" if name == "reservation_id" else f"{name}={text}"
            )


def _add_resources(words: Words, resources: _Values) -> None:
    for name, (path, text) in resources.items():
        words.made_by(path, "-l", f"{name}={text}")


def add_hardware(words: Words, *, moab: bool) -> Iterator[Diagnostic]:
    """After `native`, since Torque takes only one `nodes`."""
    if moab and words.job.resources is None:
        return
    resources = words.job.resources or Resources()
    wanted, found = on_each_node(words.job, "ppn", "gpus")
    yield from found
    wanted += _properties(resources)
    asked = asked_of_torque(words)
    if rival := asked.last.get("procs") or asked.last.get("ncpus"):
        yield from (conflict(each.path, rival) for each in wanted if each.name == "ppn")
        wanted = [each for each in wanted if each.name != "ppn"]
    if chunks := asked.chunks("nodes"):
        yield from complete(words, asked.last["nodes"], chunks, wanted)
    elif "nodes" not in asked.last and (wanted or resources.nodes):
        add_chunk(words, "nodes", wanted)
    if resources.memory_mb and (other := asked.last.get("mem") or asked.last.get("pmem")):
        yield conflict("resources.memory", other)
    elif resources.memory_mb:
        nodes = sum(chunk.times for chunk in chunks) or resources.nodes or 1
        words.made_by("resources.memory", "-l", f"mem={spell_size(resources.memory_mb * nodes)}")


def _properties(resources: Resources) -> list[Wanted]:
    """Torque knows no types of GPU, so sites mark such nodes with a property."""
    gpu_type = resources.gpu_type if resources.gpus != 0 else None
    typed = [Wanted("resources.gpu_type", gpu_type)] if gpu_type else []
    return [*typed, *(Wanted("resources.features", feature) for feature in resources.features)]
