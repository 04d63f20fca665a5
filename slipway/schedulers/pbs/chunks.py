"""PBS's `select` and the older `nodes`: chunks joined by +, each a count and what it asks for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from slipway.schedulers.arguments.options import BadValue
from slipway.schedulers.pbs.resource_list import unquoted

NAME = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)
_COUNT = re.compile(r"\d{1,9}", re.ASCII)
_PIECE = re.compile(r""""[^"]*+"|'[^']*+'|.""", re.DOTALL)
_PROPERTY = re.compile(r"\w[\w.,\[\]-]*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Chunk:
    count: int | None  # None where it is left out, which means one
    resources: Mapping[str, str]
    properties: tuple[str, ...] = ()  # the bare words of `nodes`: host names and properties
    text: str = ""

    @property
    def times(self) -> int:
        return self.count or 1


def read_select(text: str) -> tuple[Chunk, ...]:
    """`2:ncpus=4:mem=8gb+1:ngpus=1`. Raises BadValue."""
    return tuple(map(_selected, _split(text, "+")))


def read_nodes(text: str) -> tuple[Chunk, ...]:
    """`2:ppn=4:bigmem+node17#excl`, where what follows # holds for all. Raises BadValue."""
    specs, *common = text.split("#")
    everywhere = tuple(word for word in common if word not in ("excl", "shared"))
    return tuple(_nodes(spec, everywhere) for spec in specs.split("+"))


def _selected(text: str) -> Chunk:
    count, parts = _counted([part.strip() for part in _split(text, ":")])
    resources: dict[str, str] = {}
    for part in parts:
        name, equals, value = (each.strip() for each in part.partition("="))
        if part.isdecimal():
            raise BadValue(
                f"has a bare {part} after a colon",
                "Give times and other job-wide resources an -l of their own.",
            )
        if not (equals and NAME.fullmatch(name)):
            fix = f"Write {name}=True." if NAME.fullmatch(name) else "Write select=2:ncpus=4."
            raise BadValue(f"has {part or 'nothing'} where NAME=VALUE belongs", fix)
        _add(resources, name, unquoted(value))
    return Chunk(count, resources, text=text)


def _nodes(text: str, everywhere: tuple[str, ...]) -> Chunk:
    count, parts = _counted(text.split(":"))
    resources: dict[str, str] = {}
    properties = []
    for part in parts:
        name, equals, value = part.partition("=")
        if not _PROPERTY.fullmatch(name):
            raise BadValue(
                f"has {part or 'nothing'} where a count, a host or a property belongs",
                "Write nodes=2:ppn=28, with any properties after further colons.",
            )
        if equals:
            _add(resources, name, value)
        else:
            properties.append(name)
    return Chunk(count, resources, (*properties, *everywhere), text)


def _counted(parts: list[str]) -> tuple[int | None, list[str]]:
    first = parts[0]
    if not _COUNT.fullmatch(first):
        if re.fullmatch(r"-?[\d.]+", first) and first.count(".") < 3:
            raise BadValue(f"has {first} for a count", "Write a whole number, such as 2.")
        return None, parts
    if int(first) == 0:
        raise BadValue("asks for no node at all", "Start it with a count of 1 or more.")
    # A colon may follow a count that stands alone.
    return int(first), [] if parts[1:] == [""] else parts[1:]


def _add(resources: dict[str, str], name: str, value: str) -> None:
    if not value:
        raise BadValue(f"gives {name} no value", f"Give {name} a value, or leave it out.")
    if name in resources:
        raise BadValue(f"has {name} twice in one chunk", "Keep only one of them.")
    resources[name] = value


def _split(text: str, separator: str) -> Iterator[str]:
    """At each separator that is outside quotes."""
    start = 0
    for piece in _PIECE.finditer(text):
        if piece[0] == separator:
            yield text[start : piece.start()]
            start = piece.end()
    yield text[start:]
