"""Adding to the chunks that an app wrote: what its `script` keys ask for, and a site's defaults."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from slipway.model.diagnostics import Diagnostic
from slipway.model.job import Job, Word
from slipway.model.wording import listed
from slipway.schedulers.arguments.hardware import counts_on_each_node, lost_to
from slipway.schedulers.arguments.words import Words, origin_of
from slipway.schedulers.pbs.asked import GivenResource
from slipway.schedulers.pbs.chunks import Chunk
from slipway.schedulers.pbs.resource_list import spell_resource


@dataclass(frozen=True, slots=True)
class Wanted:
    """What a key under `script` asks of each node."""

    path: str  # "resources.cores"
    name: str
    value: str | None = None  # None for a bare property

    def __str__(self) -> str:
        if self.value is None:
            return self.name
        # A user's text must not start another resource or chunk.
        quote = '"' if re.search("[:+=]", self.value) else ""
        return f"{self.name}={quote}{self.value}{quote}"

    def is_in(self, chunk: Chunk) -> bool:
        return self.name in chunk.resources or self.name in chunk.properties


def on_each_node(job: Job, cores: str, gpus: str) -> tuple[list[Wanted], list[Diagnostic]]:
    """The job's cores and GPUs under these names."""
    counts, found = counts_on_each_node(job)
    names = {"cores": cores, "gpus": gpus}
    return [Wanted(each.path, names[key], str(each.number)) for key, each in counts.items()], found


def add_chunk(words: Words, name: str, wanted: Sequence[Wanted]) -> None:
    """A whole `select` or `nodes`, for a job whose `native` has none."""
    job = words.job
    nodes = job.resources.nodes if job.resources else None
    paths = [*(each.path for each in wanted), *(["resources.nodes"] if nodes else [])]
    origin = replace(origin_of(job, paths[0]), fields=_fields(job, paths))
    chunk = ":".join([str(nodes or 1), *map(str, wanted)])
    words += [Word("-l", origin), Word(spell_resource(name, chunk), origin)]


def _fields(job: Job, paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for path in paths for name in origin_of(job, path).fields))


def complete(
    words: Words, given: GivenResource, chunks: Sequence[Chunk], wanted: Sequence[Wanted]
) -> list[Diagnostic]:
    """Each chunk gets what it does not name itself. Where it does, `native` wins."""
    nodes = words.job.resources.nodes if words.job.resources else None
    lacking = [[each for each in wanted if not each.is_in(chunk)] for chunk in chunks]
    texts = [
        ":".join([chunk.text.rstrip(":"), *map(str, more)])
        for chunk, more in zip(chunks, lacking, strict=True)
    ]
    paths = [each.path for more in lacking for each in more]
    if nodes and len(chunks) == 1 and chunks[0].count is None and not chunks[0].properties:
        texts, paths = [f"{nodes}:{texts[0]}"], ["resources.nodes", *paths]
        nodes = None
    if paths:
        keys = listed([f"script.{path}" for path in dict.fromkeys(paths)])
        rewrite(words, given, texts, f"Slipway adds what {keys} asks for.", paths)
    return list(_conflicts(given, chunks, nodes, wanted))


def rewrite(
    words: Words,
    given: GivenResource,
    chunks: Sequence[str],
    because: str,
    paths: Sequence[str] = (),
) -> None:
    """Puts these chunks in the place of those in `given`, and marks the word."""
    old = given.argument.words[-1]
    _, mark, common = given.text.partition("#") if given.name == "nodes" else ("", "", "")
    before, _, after = old.text.rpartition(given.resource.written)
    text = before + spell_resource(given.name, "+".join(chunks) + mark + common) + after
    fields = [*old.origin.fields, *_fields(words.job, paths)]
    origin = replace(
        old.origin,
        fields=tuple(dict.fromkeys(fields)),
        added_because=" ".join(filter(None, [old.origin.added_because, because])),
    )
    words[:] = [Word(text, origin) if word is old else word for word in words]


def _conflicts(
    given: GivenResource, chunks: Sequence[Chunk], nodes: int | None, wanted: Sequence[Wanted]
) -> Iterator[Diagnostic]:
    if nodes and nodes != sum(chunk.times for chunk in chunks):
        yield conflict("resources.nodes", given)
    for each in wanted:
        if any(chunk.resources.get(each.name, each.value) != each.value for chunk in chunks):
            yield conflict(each.path, given)


def conflict(path: str, given: GivenResource) -> Diagnostic:
    return lost_to(path, str(given), given.origin)
