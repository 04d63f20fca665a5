"""Sizes, times and other values of resources, read as strictly as the server reads them."""

import re
from collections.abc import Callable
from typing import Any

from slipway.schedulers.arguments.amounts import read_clock, read_megabytes, spell_megabytes
from slipway.schedulers.arguments.options import BadValue, whole_number

_SIZE = re.compile(r"(\d{1,20})([kmgtp]?)([bw]?)", re.IGNORECASE | re.ASCII)
_WORD_BYTES = 8
_TRUTH = {
    **dict.fromkeys(("true", "t", "y", "1"), True),
    **dict.fromkeys(("false", "f", "n", "0"), False),
}


def read_size(text: str) -> int:
    """In MB, rounded up."""
    if not (found := _SIZE.fullmatch(text)):
        meant = read_megabytes(text) if text[-1:].isalpha() else None
        fix = f"Write {spell_size(meant)}." if meant else "Write a whole number and a unit: 4gb."
        raise BadValue("is no size: it takes a whole number, then kb, mb, gb or tb", fix)
    number, prefix, unit = found.groups()
    amount = int(number) * (_WORD_BYTES if unit.lower() == "w" else 1)
    megabytes = read_megabytes(f"{amount}{prefix}b") or 0
    if not prefix and not unit and 0 < amount < 1024**2:
        fix = f"Add the unit, as in {amount}{'gb' if amount <= 512 else 'mb'}."
        raise BadValue(f"has no unit, so it means {amount} bytes", fix, "warning", megabytes)
    return megabytes


def spell_size(megabytes: int) -> str:
    return spell_megabytes(megabytes, "mb", "gb")


def read_time(text: str) -> int:
    """[[HH:]MM:]SS, in seconds."""
    seconds = read_clock(re.sub(r"\.\d*\Z", "", text))
    if seconds is None or text.count(":") > 2:
        raise BadValue("is no time", "Write hours, minutes and seconds, such as 48:00:00.")
    if 0 < seconds < 60 and ":" not in text:
        fix = f"For hours, write {seconds:02}:00:00."
        raise BadValue(f"means {seconds} seconds", fix, "warning", seconds)
    return seconds


def read_truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise BadValue("is neither True nor False", "Write True or False.")
    return _TRUTH[text.lower()]


def read_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise BadValue("is no number", "Write a number, such as 2.") from None


# By the type of a resource. `time` is a long that is written as a clock.
READERS: dict[str, Callable[[str], Any]] = {
    "size": read_size,
    "time": read_time,
    "long": whole_number,
    "float": read_number,
    "boolean": read_truth,
}
