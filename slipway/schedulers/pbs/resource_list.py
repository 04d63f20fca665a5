"""The value of `qsub -l`: resources, separated by commas."""

import re
from dataclasses import dataclass

from slipway.schedulers.arguments.options import BadValue

# Quotes keep a comma or a space in a value, as do the brackets of Torque's lists.
_VALUE = r"""(?>(?:"[^"]*+"|'[^']*+'|\[[^][]*+\]|[^,\s"'])*)"""
_RESOURCE = re.compile(rf"\s*+([^=,\s]++)\s*+(?:=\s*+({_VALUE}))?\s*+,?")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


@dataclass(frozen=True, slots=True)
class Resource:
    name: str
    value: str
    written: str  # name and value as they stand in the argument


def read_resource_list(text: str) -> tuple[Resource, ...]:
    if not text.isascii():
        raise BadValue("holds a character that qsub refuses", "Use plain letters and digits.")
    if text.endswith(","):
        raise BadValue("ends in a comma", "Remove the comma, or add the resource that is missing.")
    resources, position, text = [], 0, text.rstrip()
    while position < len(text):
        found = _RESOURCE.match(text, position)
        if not found or text.startswith(("'", '"'), found.end()):
            raise BadValue(
                "is no list of resources", "Write NAME=VALUE,NAME=VALUE, and close each quote."
            )
        written = found[0].removesuffix(",").strip()
        resources.append(Resource(found[1], unquoted(found[2] or ""), written))
        position = found.end()
    return tuple(resources)


def unquoted(value: str) -> str:
    return _QUOTED.sub(lambda found: found[1] or found[2] or "", value)


def spell_resource(name: str, value: str) -> str:
    """What `read_resource_list` reads back as this name and value."""
    if not re.search(r"""[\s,'"]""", value):
        return f"{name}={value}"
    quote = "'" if '"' in value else '"'
    return f"{name}={quote}{value}{quote}"
