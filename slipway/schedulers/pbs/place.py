"""PBS's `place`: how a job's chunks lie on the nodes."""

import re
from dataclasses import dataclass

from slipway.model.diagnostics import nearest
from slipway.schedulers.arguments.options import BadValue

_KINDS = {
    **dict.fromkeys(("free", "pack", "scatter", "vscatter"), "arrangement"),
    **dict.fromkeys(("excl", "exclhost", "shared"), "sharing"),
}


@dataclass(frozen=True, slots=True)
class PlaceSpec:
    arrangement: str | None = None
    sharing: str | None = None
    group: str | None = None  # the resource whose value all of the job's nodes share


class ValueInPlace(BadValue):
    """`place=switch=10gBE`, where the value belongs in `select`."""

    def __init__(self, name: str, value: str) -> None:
        super().__init__(f"asks for {name}={value}", f"Write: select=1:{name}={value}")
        self.name = name
        self.wanted = value


def read_place(text: str) -> PlaceSpec:
    """`scatter:excl:group=switch`. Raises BadValue."""
    parts: dict[str, str] = {}
    for part in text.split(":"):
        kind, word = _read_part(part.strip())
        if kind in parts and kind != "group":
            raise BadValue(f"has both {parts[kind]} and {word}", "Keep only one of them.")
        parts[kind] = word
    return PlaceSpec(**parts)


def _read_part(part: str) -> tuple[str, str]:
    name, _, value = part.partition("=")
    if name.lower() == "group":
        if "=" in value:
            raise ValueInPlace(*value.split("=", 1))
        if not re.fullmatch(r"[\w-]+", value, re.ASCII):
            raise BadValue("names no resource to group by", "Write group=RESOURCE.")
        return "group", value
    if part.lower() in _KINDS:
        return _KINDS[part.lower()], part.lower()
    if name and value:
        raise ValueInPlace(name, value)
    choice = nearest(part, _KINDS) or f"{', '.join(_KINDS)} or group=RESOURCE"
    raise BadValue(f"has {part or 'nothing'} where a placement belongs", f"Write {choice}.")
