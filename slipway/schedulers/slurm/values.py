"""The values of sbatch's options. What is an error here is what sbatch refuses."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from slipway.model.diagnostics import Severity, nearest
from slipway.model.wording import duration_in_words, listed
from slipway.schedulers.arguments.amounts import read_megabytes, spell_megabytes
from slipway.schedulers.arguments.options import BadValue, whole_number
from slipway.schedulers.slurm import hostlist

UNLIMITED = 0  # as a time

_SIZE = re.compile(r"\s*\+?(\d{1,18}(?:[kmgtp]b?)?)", re.IGNORECASE | re.ASCII)
_TIME = re.compile(r"(?:(\d{1,12})-)?(\d{1,12}(?::\d{1,12}){0,2})?", re.ASCII)
_COUNT = re.compile(r"(\d{1,18})(?:([kmgtp])(?:i?b)?)?", re.IGNORECASE | re.ASCII)
_NODES = re.compile(r"\s*\+?(\d{1,9}[km]?)(?:-(\d{1,9}[km]?))?\s*", re.IGNORECASE | re.ASCII)
_MAIL_TYPES = (
    *("NONE", "BEGIN", "END", "FAIL", "REQUEUE", "ALL", "INVALID_DEPEND", "STAGE_OUT"),
    *("TIME_LIMIT", "TIME_LIMIT_90", "TIME_LIMIT_80", "TIME_LIMIT_50", "ARRAY_TASKS"),
)
_NO_SPACE = "Remove the space. An option and its value are two items, or one with no space."
_FEW_MEGABYTES = 200
_FEW_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Gres:
    """A generic resource, such as gpu:a100:2."""

    name: str
    type: str | None
    count: int


def read_count(text: str) -> int:
    if text != text.rstrip():
        raise BadValue("ends with a space", "Remove the space.")
    if (count := whole_number(text)) == 0:
        raise BadValue("is zero, which sbatch refuses", "Ask for at least 1, or leave it out.")
    return count


def read_nodes(text: str) -> tuple[int, int]:
    """The least and the most."""
    if not (found := _NODES.fullmatch(text)):
        if re.fullmatch(r"\d+(-\d+(:\d+)?)?(,\d+(-\d+(:\d+)?)?)*", text):
            raise BadValue("needs Slurm 23.02 or later", "Write one number or range.", "warning")
        raise BadValue("is no number of nodes", "Write a whole number, or a range such as 2-4.")
    least, most = (with_suffix(part) or 0 for part in (found[1], found[2] or found[1]))
    if 0 < most < least:
        raise BadValue("runs backwards", f"Write: {most}-{least}")
    return least, max(least, most)


def read_size(text: str) -> int:
    """In megabytes."""
    if not (found := _SIZE.fullmatch(text)):
        meant = read_megabytes(text.strip())
        cure = "Write a whole number and K, M, G or T, such as 4G."
        if meant:
            cure = f"Write: {spell_megabytes(meant)}"
        raise BadValue("is no size that sbatch reads", cure)
    megabytes = read_megabytes(found[1]) or 0
    if found[1].isdecimal() and 0 < megabytes < _FEW_MEGABYTES:
        cure = f"For gigabytes, write {megabytes}G; if you mean it, {megabytes}M."
        raise BadValue(f"has no unit, so it means {megabytes} MB", cure, "warning", megabytes)
    return megabytes


def seconds_in(text: str) -> int | None:
    """Slurm's times: MM, MM:SS, HH:MM:SS, D-HH, D-HH:MM and D-HH:MM:SS."""
    if text.upper() in ("-1", "INFINITE", "UNLIMITED"):
        return UNLIMITED
    if not text or not (found := _TIME.fullmatch(text)):
        return None
    parts = [int(part) for part in (found[2] or "0").split(":")]
    units = (3600, 60, 1) if found[1] or len(parts) == 3 else (60, 1)
    within_day = sum(part * unit for part, unit in zip(parts, units, strict=False))
    return int(found[1] or 0) * 86400 + within_day


def read_time(text: str) -> int:
    if (seconds := seconds_in(text)) is None:
        if seconds_in(text.strip()) is not None:
            raise BadValue("has a space around its value", _NO_SPACE)
        raise BadValue("is no time that sbatch reads", "Write HH:MM:SS, D-HH:MM:SS or minutes.")
    if text.count(":") == 1 and "-" not in text and 0 < seconds < _FEW_SECONDS:
        cause = f"is minutes and seconds, so it means {duration_in_words(seconds)}"
        raise BadValue(cause, f"For hours and minutes, write: {text}:00", "warning", seconds)
    return seconds


def with_suffix(text: str) -> int | None:
    """A count, where k stands for 1024."""
    if not (found := _COUNT.fullmatch(text)):
        return None
    return int(int(found[1]) * 1024 ** " kmgtp".index((found[2] or " ").lower()))


def read_gres(text: str) -> tuple[Gres, ...]:
    if text.lower() == "none":
        return ()
    return tuple(_gres(re.sub("^gres[:/]", "", each), "gpu:a100:2") for each in text.split(","))


def read_gpus(text: str) -> tuple[Gres, ...]:
    return tuple(_gres(f"gpu:{each}", "2 or a100:2") for each in text.split(","))


def _gres(text: str, example: str) -> Gres:
    cure = f"Write it as in {example}."
    name, *rest = parts = text.split(":")
    if not all(parts):
        raise BadValue("has an empty part", cure)
    if "=" in text:
        raise BadValue("has = where : belongs", cure, "warning")
    count = with_suffix(rest[-1].strip()) if rest else None
    if count is not None:
        rest.pop()
    if len(rest) > 1 or (count is None and rest and re.fullmatch(r"\d+\.\d+", rest[0])):
        raise BadValue("does not end in a whole number", cure)
    return Gres(name, rest[0] if rest else None, 1 if count is None else count)


def read_partitions(text: str) -> str:
    if text != text.strip():
        raise BadValue("has a space around the partition's name", _NO_SPACE)
    return text


def read_name(text: str) -> str:
    """Of an account, QoS or reservation, which not every cluster checks."""
    if text != text.strip():
        raise BadValue("has a space that becomes part of the name", _NO_SPACE, "warning", text)
    return text


def read_hosts(text: str) -> tuple[str, ...] | None:
    """None for the name of a file that lists them."""
    try:
        return None if "/" in text else hostlist.expand(text)
    except ValueError as error:
        raise BadValue(
            f"is no list of nodes: {error}", "Write it as in n[01-04].", "warning"
        ) from None


def read_mail_types(text: str) -> str:
    given = text.upper().split(",")
    if unknown := [each for each in given if each and each not in _MAIL_TYPES]:
        near = nearest(unknown[0], _MAIL_TYPES)
        cure = f"Write: {near}" if near else "Choose from BEGIN, END, FAIL, ALL and NONE."
        severity: Severity = "error" if len(unknown) == len(given) else "warning"
        raise BadValue(f"names {unknown[0]}, which is no kind of mail", cure, severity)
    return text.upper()


def one_of(*choices: str) -> Callable[[str], str]:
    """Slurm reads no more of some values than their first letter, and adds choices over time."""

    def read(text: str) -> str:
        if text.lower() not in choices:
            cure = f"Write {listed(list(choices), 'or')}."
            raise BadValue("is none of this option's choices", cure, "warning")
        return text.lower()

    return read
