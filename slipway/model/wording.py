"""Counts, lists, durations and sizes, as people read them."""

import re
from datetime import UTC, datetime

MOMENT = re.compile(r"\b\d{4}-\d\d-\d\d \d\d:\d\d UTC\b")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: list[str], last: str = "and", most: int = 8) -> str:
    """As in "a, b and c", cut short where the list is long."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def duration_in_words(seconds: int) -> str:
    """Hours up to three days, since that is how people ask for them."""
    days, rest = divmod(seconds, 86400) if seconds > 3 * 86400 else (0, seconds)
    parts = {"day": days, "hour": rest // 3600, "minute": rest // 60 % 60, "second": rest % 60}
    return " ".join(counted(count, unit) for unit, count in parts.items() if count) or "0 seconds"


def size_in_words(megabytes: int) -> str:
    for unit, size in (("TB", 1024**2), ("GB", 1024)):
        if megabytes >= size:
            return f"{round(megabytes / size, 1):,g} {unit}"
    return f"{megabytes} MB"


def moment_in_words(unix_time: float) -> str:
    """Pages and the terminal find it by `MOMENT`, and put it into the reader's time zone."""
    return f"{datetime.fromtimestamp(unix_time, UTC):%Y-%m-%d %H:%M} UTC"


def moment_of(words: str) -> datetime:
    return datetime.fromisoformat(words.removesuffix(" UTC")).replace(tzinfo=UTC)
