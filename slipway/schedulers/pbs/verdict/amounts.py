"""Amounts of any resource as numbers that compare: sizes in bytes, and times in seconds."""

import math
import re
from collections.abc import Mapping

from slipway.model.wording import counted, duration_in_words, size_in_words
from slipway.schedulers.arguments.amounts import read_clock

Amounts = Mapping[str, float]  # by the resource's name

MEGABYTE = 1024**2
_AMOUNT = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)([kmgtp]?)([bw]?)", re.IGNORECASE | re.ASCII)
_NOUNS = {"ncpus": "core", "procct": "core", "ngpus": "GPU", "nodect": "node"}
_NEUTRAL = {
    "ncpus": "cores",
    "procct": "cores",
    "ngpus": "gpus",
    "nodect": "nodes",
    "mem": "memory_mb",
    "walltime": "seconds",
}


def read_amount(text: str | None) -> float | None:
    if text and ":" in text:
        return read_clock(text.partition(".")[0])
    if not (found := _AMOUNT.fullmatch(text or "")):
        return None
    number, prefix, unit = (each.lower() for each in found.groups())
    return float(number) * (1 << 10 * " kmgtp".index(prefix or " ")) * (8 if unit == "w" else 1)


def read_amounts(texts: Mapping[str, str]) -> dict[str, float]:
    """Without the values that are no amounts."""
    return {k: amount for k, text in texts.items() if (amount := read_amount(text)) is not None}


def in_words(name: str, amount: float, *, named: bool = True) -> str:
    """No count is as large as a size in bytes."""
    if name in _NOUNS:
        return counted(int(amount), _NOUNS[name])
    if name.endswith(("walltime", "cput")):
        text = duration_in_words(int(amount))
    else:
        text = size_in_words(int(amount // MEGABYTE)) if amount >= MEGABYTE else f"{amount:,g}"
    return f"{text} of {name}" if named and name not in ("mem", "walltime") else text


def in_neutral_terms(amounts: Amounts) -> dict[str, int]:
    """One job's, under the names that a `Limit` has."""
    neutral = {
        _NEUTRAL.get(name, name): math.ceil(amount / MEGABYTE if name == "mem" else amount)
        for name, amount in amounts.items()
        if name != "nodes"
    }
    return neutral | {"jobs": 1, "submitted": 1}


def part_of_request(name: str) -> tuple[str, ...]:
    """As `Verdict.about` names it."""
    return (name if name in _NEUTRAL.values() else _NEUTRAL.get(name, "features"),)
