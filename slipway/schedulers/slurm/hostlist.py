"""Slurm's short form for many nodes, as in `n[01-03,07],gpu1`."""

import re
from itertools import product

MOST_NODES = 65_536

_NAME = re.compile(r"(?:[^,\s\[\]]|\[[^\[\]]*\])+")
_BRACKETS = re.compile(r"\[([^\[\]]*)\]")
_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)


def expand(hostlist: str) -> tuple[str, ...]:
    """Raises ValueError for a range that is none, or for more than MOST_NODES names."""
    names: list[str] = []
    for pattern in _NAME.findall(hostlist):
        room = MOST_NODES - len(names)
        choices = []
        for index, part in enumerate(_BRACKETS.split(pattern)):
            choices.append(_numbers(part, room) if index % 2 else [part])
            room //= len(choices[-1])
        names += map("".join, product(*choices))
    return tuple(names)


def _numbers(ranges: str, most: int) -> list[str]:
    numbers: list[str] = []
    for each in ranges.split(","):
        if not (found := _RANGE.fullmatch(each)):
            raise ValueError(f"[{ranges}] is no range of numbers")
        first, last = int(found[1]), int(found[2] or found[1])
        if last < first:
            raise ValueError(f"the range {each} runs backwards")
        if len(numbers) + last - first >= most:
            raise ValueError(f"it names more than the limit of {MOST_NODES:,} nodes")
        numbers += (str(number).zfill(len(found[1])) for number in range(first, last + 1))
    return numbers
