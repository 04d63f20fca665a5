"""Few combinations that between them hold every pair of values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import TypeVar

Value = TypeVar("Value")
_ATTEMPTS = 8


def covering_pairs(
    choices: Mapping[str, Sequence[Value]],
    allowed: Callable[[dict[str, Value]], Mapping[str, Value]],
) -> Iterator[Mapping[str, Value]]:
    """Greedy. `allowed` gives the part of a combination that can occur; only that part counts.

    A pair that no attempt can make occur is taken to be forbidden.
    """
    cells = [(name, value) for name, values in choices.items() for value in values]
    indexes: dict[str, list[int]] = {name: [] for name in choices}
    for index, (name, _) in enumerate(cells):
        indexes[name].append(index)
    everything = (1 << len(cells)) - 1
    own = {name: sum(1 << index for index in indexes[name]) for name in choices}
    # For each cell, a bit for each cell that it is not yet paired with, itself included.
    unmet = [everything & ~own[name] | 1 << index for index, (name, _) in enumerate(cells)]
    random = Random(0)

    def row_with(first: int, second: int, is_greedy: bool) -> dict[str, int]:
        row = {cells[first][0]: first, cells[second][0]: second}
        bits = 1 << first | 1 << second
        for name in random.sample(list(choices), len(choices)):
            if name not in row:
                row[name] = (
                    max(indexes[name], key=lambda at: gain(at, bits))
                    if is_greedy
                    else random.choice(indexes[name])
                )
                bits |= 1 << row[name]
        return row

    def gain(index: int, bits: int) -> tuple[int, int]:
        return (unmet[index] & bits).bit_count(), unmet[index].bit_count()

    while any(unmet):
        first = max(range(len(cells)), key=lambda index: unmet[index].bit_count())
        second = unmet[first].bit_length() - 1
        for attempt in range(_ATTEMPTS):
            row = row_with(first, second, is_greedy=attempt == 0)
            kept = allowed({name: cells[index][1] for name, index in row.items()})
            met = sum(1 << row[name] for name in kept)
            if any(unmet[row[name]] & met for name in kept):
                for name in kept:
                    unmet[row[name]] &= ~met
                yield kept
            if not unmet[first] >> second & 1:
                break
        unmet[first] &= ~(1 << second)
        unmet[second] &= ~(1 << first)
