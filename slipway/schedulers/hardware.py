"""Adding `script.resources` to a command whose `native` may already ask for the same."""

from dataclasses import replace

from slipway.checks.rules.arguments import resources_conflict
from slipway.job import Resources
from slipway.schedulers.options import Argument
from slipway.schedulers.pbs.adding import on_each_node
from slipway.schedulers.words import Words, origin_of


class Hardware:
    """What a job wants of each node. `resources` wins over the older keys, `native` over both."""

    def __init__(self, words: Words) -> None:
        self._words = words
        counts, self.conflicts = on_each_node(words.job, "cores", "gpus")
        self._paths = {each.name: each.path for each in counts}
        amounts = {each.name: int(each.value or 0) for each in counts}
        self.wanted = replace(
            words.job.resources or Resources(),
            cores=amounts.get("cores"),
            gpus=amounts.get("gpus"),
        )

    def add(self, key: str, *texts: str) -> None:
        self._words.made_by(self._path(key), *texts)

    def lose(self, key: str, rival: Argument) -> None:
        """Reports that `rival` asks for something else in its place."""
        path = self._path(key)
        found = resources_conflict.between(key, str(rival), rival.origin)
        if not path.startswith("resources."):
            message = f"script.{path} is lost, since {rival} asks for the same thing."
            found = replace(found, message=message)
        if found.file is None:  # a built-in field made the rival
            origin = origin_of(self._words.job, path)
            found = replace(found, file=origin.file, line=origin.line)
        self.conflicts.append(found)

    def _path(self, key: str) -> str:
        return self._paths.get(key, f"resources.{key}")
