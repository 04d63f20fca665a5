"""A YAML template with its code blanked out, so that a YAML parser can read it."""

import re

from slipway.model.app import Language

FILLER = "…"
CODE = {
    "erb": re.compile(r"(?P<value><%=.*?(%>|\Z))|<%(?!%).*?(%>|\Z)", re.DOTALL),
    "jinja": re.compile(r"(?P<value>\{\{.*?(\}\}|\Z))|\{%.*?(%\}|\Z)|\{#.*?(#\}|\Z)", re.DOTALL),
}
_FILLER_ALONE = re.compile(rf"^[ \t]*{FILLER}[{FILLER} \t]*(?=\r?$)", re.MULTILINE)


def blanked(text: str, language: Language) -> str:
    """Every character keeps its place. Values become filler, and statements become spaces."""

    def paint(code: re.Match[str]) -> str:
        return re.sub(r"[^\r\n]", FILLER if code["value"] else " ", code[0])

    # A value on a line of its own brings YAML that cannot be known without running it.
    return _FILLER_ALONE.sub(lambda line: " " * len(line[0]), CODE[language].sub(paint, text))
