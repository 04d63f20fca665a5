"""Durations and sizes, as schedulers write them."""

import re
import time

_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4, "p": 5}
_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)\s*([kmgtp]?)(i?b)?", re.IGNORECASE | re.ASCII)
_CLOCK = re.compile(r"\d{1,12}(:\d{1,12}){0,3}", re.ASCII)


def clock(seconds: int) -> str:
    """HH:MM:SS, with as many hours as it takes."""
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def local_time(moment: int, layout: str) -> str:
    """A Unix time, kept within the years that `strftime` can write."""
    latest = 253_402_000_000  # in the year 9999
    return time.strftime(layout, time.localtime(min(max(moment, 0), latest)))


def spell_start(moment: int) -> str:
    """As every qsub takes it after -a."""
    return local_time(moment, "%Y%m%d%H%M.%S")


def read_clock(text: str) -> int | None:
    """The seconds in [[[DD:]HH:]MM:]SS."""
    if not _CLOCK.fullmatch(text):
        return None
    parts = reversed(text.split(":"))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))


def read_megabytes(text: str, bare_unit: str = "m") -> int | None:
    """A size such as 4G or 512mb, rounded up. A bare number is in `bare_unit`; "" is bytes."""
    if not (found := _SIZE.fullmatch(text)):
        return None
    number, prefix, suffix = found.groups()
    power = _POWERS[prefix.lower() if prefix or suffix else bare_unit]
    return int(-(-float(number) * 1024**power // 1024**2))


def spell_megabytes(megabytes: int, mega: str = "M", giga: str = "G") -> str:
    """In gigabytes where that is exact."""
    return f"{megabytes}{mega}" if megabytes % 1024 else f"{megabytes // 1024}{giga}"
