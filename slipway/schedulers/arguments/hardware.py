"""Adding `script.resources` to a command whose `native` may already ask for the same."""

from dataclasses import replace
from typing import NamedTuple

from slipway.model.diagnostics import Diagnostic, Origin
from slipway.model.job import Job, Resources
from slipway.schedulers.arguments.options import Argument
from slipway.schedulers.arguments.rules import resources_conflict
from slipway.schedulers.arguments.words import Words, origin_of

_OLDER_KEYS = {"cores": "cores", "gpus": "gpus_per_node"}


class Count(NamedTuple):
    path: str  # of the key under `script` that gives it
    number: int


def counts_on_each_node(job: Job) -> tuple[dict[str, Count], list[Diagnostic]]:
    """The job's "cores" and "gpus", unless 0. `resources` wins over the older keys."""
    counts, found = {}, []
    for key, older_key in _OLDER_KEYS.items():
        number, older = getattr(job.resources, key, None), getattr(job, older_key)
        if number is not None and older is not None and number != older:
            found.append(resources_conflict.between(key, older_key, job.origin(older_key)))
        count = Count(older_key, older) if number is None else Count(f"resources.{key}", number)
        if count.number:
            counts[key] = count
    return counts, found


def lost_to(path: str, rival: str, origin: Origin) -> Diagnostic:
    """The key at `path` under `script` has no effect, because of `rival` at `origin`."""
    if path.startswith("resources."):
        return resources_conflict.between(path.partition(".")[2], rival, origin)
    message = f"script.{path} is lost, since {rival} asks for the same thing."
    return resources_conflict.RULE.at(origin, "warning", message, "Keep only one of them.")


class Hardware:
    """What a job wants of each node. `native` wins over its other keys."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._counts, self.conflicts = counts_on_each_node(words.job)
        numbers = {key: count.number for key, count in self._counts.items()}
        self.wanted = replace(
            words.job.resources or Resources(),
            cores=numbers.get("cores"),
            gpus=numbers.get("gpus"),
        )

    def add(self, key: str, *texts: str) -> None:
        self._words.made_by(self._path(key), *texts)

    def lose(self, key: str, rival: Argument) -> None:
        """Reports that `rival` asks for something else in its place."""
        path = self._path(key)
        # A rival that a built-in field made has no line to point at.
        origin = rival.origin if rival.origin.file else origin_of(self._words.job, path)
        self.conflicts.append(lost_to(path, str(rival), origin))

    def _path(self, key: str) -> str:
        return self._counts[key].path if key in self._counts else f"resources.{key}"
