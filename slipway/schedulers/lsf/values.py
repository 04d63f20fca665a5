"""The values of bsub's -n, -W, -M and -gpu."""

import re
from dataclasses import dataclass

from slipway.model.diagnostics import nearest
from slipway.schedulers.arguments.amounts import read_clock, read_megabytes, spell_megabytes
from slipway.schedulers.arguments.options import BadValue

_TASKS = re.compile(r"(\d{1,9})(?:\s*,\s*(\d{1,9}))?", re.ASCII)
_RUN_TIME = re.compile(r"(?:(\d{1,9}):)?(\d{1,9})(?:/\S+)?", re.ASCII)
_GPU_COUNT = re.compile(r"(\d{1,9})(?:/(task|host))?", re.ASCII)
_GPU_KEYS = (
    *("num", "mode", "mps", "j_exclusive", "aff", "block", "gpack", "glink", "nvlink"),
    *("gvendor", "gmodel", "gtile", "gmem", "mig"),
)


@dataclass(frozen=True, slots=True)
class Gpus:
    count: int = 1
    per_task: bool = False  # else on each host
    model: str | None = None


def read_tasks(text: str) -> int:
    """MIN or MIN,MAX gives the fewest that will do."""
    found = _TASKS.fullmatch(text.strip())
    if not found or int(found[1]) < 1:
        raise BadValue("is no number of tasks", "Write a whole number from 1, or MIN,MAX.")
    if found[2] and int(found[2]) < int(found[1]):
        raise BadValue("ends below its start", f"Write {found[2]},{found[1]}.")
    return int(found[1])


def read_run_time(text: str) -> int:
    """[HOURS:]MINUTES, in seconds."""
    if found := _RUN_TIME.fullmatch(text.strip()):
        return int(found[1] or 0) * 3600 + int(found[2]) * 60
    if text.count(":") == 2 and (seconds := read_clock(text)):
        minutes = -(-seconds // 60)
        fix = f"Write {minutes // 60}:{minutes % 60:02}."
        raise BadValue("has seconds, and LSF takes only hours:minutes", fix)
    raise BadValue("is no time", "Write minutes, or hours:minutes such as 48:00.")


def read_size(text: str) -> str:
    """As written, since what a bare number means is up to the site. A ! after it is dropped."""
    size = text.strip().removesuffix("!")
    if read_megabytes(size) is None:
        raise BadValue("is no size", "Write a number and a unit, such as 4GB.")
    return size


def spell_size(megabytes: int) -> str:
    return spell_megabytes(megabytes, "MB", "GB")


def read_gpus(text: str) -> Gpus:
    """As in num=2:gmodel=TeslaV100. A dash stands for the site's default."""
    if text.strip() == "-":
        return Gpus()
    pairs = [each.strip().partition("=") for each in text.strip("\"' ").split(":") if each]
    if bare := next((key for key, equals, _ in pairs if not equals), None):
        fix = f"Write num={bare}." if bare.isdecimal() else "Write it as num=1:gmodel=MODEL."
        raise BadValue(f"has {bare} where NAME=VALUE belongs", fix)
    values = {key: value for key, _, value in pairs}
    if not (count := _GPU_COUNT.fullmatch(values.get("num", "1"))):
        raise BadValue("has no number of GPUs", "Write a whole number after num=.")
    gpus = Gpus(int(count[1]), count[2] == "task", values.get("gmodel") or None)
    if unknown := next((key for key in values if key not in _GPU_KEYS), None):
        fix = f"Write {nearest(unknown, _GPU_KEYS) or 'one of ' + ', '.join(_GPU_KEYS)}."
        raise BadValue(f"has {unknown}, which LSF 10.1 does not know", fix, "warning", gpus)
    return gpus
