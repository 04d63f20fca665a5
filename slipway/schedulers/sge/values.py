"""Sizes, times, slot ranges and resource lists, read as Grid Engine reads them."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from slipway.schedulers.arguments.amounts import read_clock, read_megabytes, spell_megabytes
from slipway.schedulers.arguments.options import BadValue

_NUMBER = r"(?:(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})(?:[eE][+-]?\d\d?)?)"
_SIZE = re.compile(rf"(0[xX][0-9a-fA-F]{{1,16}}|{_NUMBER})([kmgtKMGT]?)", re.ASCII)
_TIME = re.compile(rf"{_NUMBER}|{_NUMBER}?:{_NUMBER}?:{_NUMBER}?", re.ASCII)
_RANGE = re.compile(r"(\d{1,9})?(?:-(\d{1,9})?(?::\d{1,9})?)?", re.ASCII)
MEGABYTE = 1024**2


@dataclass(frozen=True, slots=True)
class Parallel:
    """The value of -pe."""

    environment: str  # may hold wildcards
    slots: int  # the fewest that will do


def read_bytes(text: str) -> float:
    """k is 1,000 and K is 1,024."""
    if text.lower() == "infinity":
        return math.inf
    if not (found := _SIZE.fullmatch(text)):
        meant = read_megabytes(text) if text[-1:].isalpha() else None
        fix = f"Write {spell_megabytes(meant)}." if meant else "Write a number and a unit: 4G."
        raise BadValue("is no size: it takes a number, then K, M, G or T with no B", fix)
    number, unit = (float.fromhex if "x" in text.lower() else float)(found[1]), found[2]
    if not unit and 0 < number < MEGABYTE:
        fix = f"Add the unit, as in {found[1]}{'G' if number <= 512 else 'M'}."
        raise BadValue(f"has no unit, so it means {found[1]} bytes", fix, "warning", number)
    power = "kmgt".index(unit.lower()) + 1 if unit else 0
    return number * math.pow(1024 if unit.isupper() else 1000, power)


def read_seconds(text: str) -> float:
    """Seconds, or HH:MM:SS, where a part may be empty."""
    if text.lower() == "infinity":
        return math.inf
    if not _TIME.fullmatch(text):
        both = text.count(":") == 1 and read_clock(text) is not None
        fix = f"Write {text}:00 or 0:{text}." if both else "Write it as 48:00:00."
        raise BadValue("is no time: it takes seconds, or hours:minutes:seconds", fix)
    parts = zip(reversed(text.split(":")), (1, 60, 3600), strict=False)
    seconds = sum(float(part or 0) * unit for part, unit in parts)
    if 0 < seconds < 60 and ":" not in text:
        fix = f"For hours, write {int(seconds):02}:00:00."
        raise BadValue(f"means {text} seconds", fix, "warning", seconds)
    return seconds


def read_amount(text: str) -> float:
    """A resource that is named without a value is true, which counts as 1."""
    if text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    if not re.fullmatch(f"-?{_NUMBER}", text, re.ASCII):
        raise BadValue("is no number", "Write a number, such as 2.")
    return float(text)


def read_value(text: str) -> str:
    if not text:
        raise BadValue("lacks its value", "Put one after =, or leave the resource out.")
    return text


# By the type of a resource. Those of other types are texts.
READERS: dict[str, Callable[[str], float]] = {
    "MEMORY": read_bytes,
    "TIME": read_seconds,
    **dict.fromkeys(("INT", "DOUBLE", "BOOL", "RSMAP"), read_amount),
}


def read_resource_list(text: str) -> dict[str, str]:
    """Commas and spaces both separate resources, even between quotes."""
    resources = {}
    for item in text.replace(",", " ").split():
        name, equals, value = item.partition("=")
        resources[name] = value if equals else "TRUE"
    return resources


def read_parallel(text: str) -> Parallel:
    """`text` is both words of -pe, with a space between them."""
    environment, space, slots = text.partition(" ")
    ranges = [_RANGE.fullmatch(each) for each in slots.split(",")]
    if space and not (environment and slots):  # qsub lets an empty item pass
        raise BadValue("has an empty item", 'Write it as "-pe", "smp", "4".', "warning")
    if not slots.strip("-") or not all(ranges):
        raise BadValue("has no number of slots", "End it with an item such as 4, or 2-8.")
    ends = [int(end) for each in ranges if each for end in (each[1] or 1, each[2]) if end]
    if min(ends) < 1:
        raise BadValue("asks for no slots", "Ask for 1 or more, or leave -pe out.")
    return Parallel(environment, min(ends))
