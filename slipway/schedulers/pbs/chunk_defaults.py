"""`v2.slipway.chunk_defaults`: resources for every chunk that names none of some others."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from slipway.model.cluster import Cluster
from slipway.model.job import Word
from slipway.model.wording import listed
from slipway.schedulers.arguments.words import Words
from slipway.schedulers.pbs.asked import Asked
from slipway.schedulers.pbs.chunk_edits import rewrite
from slipway.schedulers.pbs.definitions import BUILT_IN
from slipway.schedulers.pbs.selection import converted_nodes, is_convertible


@dataclass(frozen=True, slots=True)
class ChunkDefault:
    add: Mapping[str, str]
    unless: tuple[str, ...]

    @property
    def because(self) -> str:
        added = ":".join(f"{name}={value}" for name, value in self.add.items())
        if not self.unless:
            return f"This cluster adds {added} to every chunk."
        names = listed(list(self.unless))
        return f"This cluster adds {added} to every chunk that names none of {names}."


def read_chunk_defaults(cluster: Cluster) -> list[ChunkDefault]:
    """Raises ValueError where the setting has another shape."""
    entries = cluster.section("slipway").get("chunk_defaults") or []
    return [_read(entry) for entry in (entries if isinstance(entries, list) else [entries])]


def _read(entry: Any) -> ChunkDefault:
    if not isinstance(entry, Mapping) or not isinstance(entry.get("add"), Mapping):
        raise ValueError("has an entry without a mapping under add")
    if unknown := entry.keys() - {"add", "unless"}:
        raise ValueError(f"has the unknown key {listed(sorted(map(str, unknown)))}")
    unless = entry.get("unless") or []
    names = unless if isinstance(unless, list) else [unless]
    return ChunkDefault({str(k): str(v) for k, v in entry["add"].items()}, tuple(map(str, names)))


def apply_chunk_defaults(words: Words, asked: Asked, defaults: list[ChunkDefault]) -> None:
    if chunks := asked.chunks("select"):
        added = [_additions(chunk.resources, defaults) for chunk in chunks]
        texts = [
            ":".join([chunk.text.rstrip(":"), *more]) if more else chunk.text
            for chunk, more in zip(chunks, added, strict=True)
        ]
        if because := _reasons(*added):
            rewrite(words, asked.last["select"], texts, because)
    elif is_convertible(asked):
        _replace_nodes(words, asked, defaults)
    elif not asked.last.keys() & {"select", "nodes"} and (more := _additions(asked.last, defaults)):
        # The server makes one chunk of the host-level resources that stand outside a select.
        if any(BUILT_IN[name].in_chunk for name in asked.last.keys() & BUILT_IN.keys()):
            words.added(_reasons(more), "-l", ",".join(more))
        else:
            words.added(_reasons(more), "-l", ":".join(["select=1", *more]))


def _replace_nodes(words: Words, asked: Asked, defaults: list[ChunkDefault]) -> None:
    """`nodes` cannot hold NAME=VALUE, so it becomes the select that the server would make of it."""
    chunks = converted_nodes(asked)
    added = [_additions(chunk.resources, defaults) for chunk in chunks]
    if not (because := _reasons(*added)):
        return
    select = "+".join(
        ":".join([str(chunk.times), *map("=".join, chunk.resources.items()), *more])
        for chunk, more in zip(chunks, added, strict=True)
    )
    nodes = asked.last["nodes"]
    sharing = "".join(f":{each}" for each in ("excl", "shared") if f"#{each}" in nodes.text)
    because += " nodes= cannot say that, so it is written as select and place."
    for argument in asked.line.every("-l"):
        parts = [
            f"select={select},place=scatter{sharing}" if each is nodes.resource else each.written
            for each in argument.value or ()
            if each is nodes.resource or each.name not in ("nodes", "ncpus", "mem")
        ]
        if parts != [each.written for each in argument.value or ()]:
            origin = replace(argument.origin, added_because=because)
            at = next(index for index, word in enumerate(words) if word is argument.words[0])
            new = [Word("-l", origin), Word(",".join(parts), origin)] if parts else []
            words[at : at + len(argument.words)] = new


def _additions(named: Collection[str], defaults: list[ChunkDefault]) -> dict[str, ChunkDefault]:
    """Each NAME=VALUE that a chunk with these names gets, and the default that gives it."""
    names = set(named)
    additions: dict[str, ChunkDefault] = {}
    for default in defaults:
        if names.isdisjoint(default.unless):
            additions |= {f"{k}={v}": default for k, v in default.add.items() if k not in names}
            names.update(default.add)
    return additions


def _reasons(*added: dict[str, ChunkDefault]) -> str:
    return " ".join(dict.fromkeys(each.because for more in added for each in more.values()))
