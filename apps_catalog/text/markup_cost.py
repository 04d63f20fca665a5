"""Finds markup that would take seconds to convert, or swell to many times its size.

The allowances grow with a text's length, so many small texts get no more than one large one.
"""

import re
import time
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

_STEPS_PER_CHARACTER = 2
_SPARE_STEPS = 100
_CPU_SECONDS = 0.25
_GROWTH = 20
_SPARE_CHARACTERS = 2000
_OPEN_TAG_CHARACTERS = 100  # on average, for each character of the HTML

_TAG = re.compile(
    r"""<(?:(?P<end>/?)(?P<name>[a-z][a-z0-9-]*+)
            (?>(?:\s++[\w:.-]++(?>(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?))*)\s*+/?>
         |!--[^<>]*+(?<=--)>
         |(?P<odd>[a-z/!?]))""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_WITHOUT_END_TAG = {"br", "hr", "img"}


class TooCostly(Exception):
    pass


class _Allowance:
    def __init__(self, text: str) -> None:
        self._steps = _STEPS_PER_CHARACTER * len(text) + _SPARE_STEPS
        self._deadline = time.thread_time() + _CPU_SECONDS

    def spend(self, tokens: int) -> None:
        # A table's row is one step, but makes tokens for every column.
        self._steps -= 1
        if self._steps < tokens or time.thread_time() > self._deadline:
            raise TooCostly


def meter(parser: MarkdownIt) -> None:
    """A plugin of markdown-it: a rule that matches nothing, but is tried first at each step."""

    def step(state: Any, *_: object) -> bool:
        state.env["allowance"].spend(len(state.tokens))
        return False

    def skip_token(state: Any, skip: Any = parser.inline.skipToken) -> None:
        """The search for a closing bracket passes over text again without trying any rule."""
        step(state)
        skip(state)

    parser.inline.skipToken = skip_token  # type: ignore[method-assign]
    inside = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "meter", step, {"alt": inside})
    parser.inline.ruler.before("text", "meter", step)


def html_of(parser: MarkdownIt, text: str, is_inline: bool) -> str:
    """Raises `TooCostly`. The parser must use `meter`."""
    env = {"allowance": _Allowance(text)}
    tokens = (parser.parseInline if is_inline else parser.parse)(text, env)
    # Each use of a link's reference repeats its whole address.
    check_growth(text, sum(len(str(value)) for value in _attributes(tokens)))
    return str(parser.renderer.render(tokens, parser.options, env))


def _attributes(tokens: list[Token]) -> Iterator[object]:
    for token in tokens:
        yield from token.attrs.values()
        yield from _attributes(token.children or [])


def check_growth(text: str, size: int) -> None:
    if size > _GROWTH * len(text) + _SPARE_CHARACTERS:
        raise TooCostly


def check_nesting(html: str) -> None:
    """At each tag, an HTML parser may walk all open elements, or copy them with their attributes.

    This adds up the size of those elements, and takes one for open wherever that is in doubt.
    """
    allowance = _OPEN_TAG_CHARACTERS * len(html)
    open_tags = [("", 0)]  # each with the size of all that are open up to it
    for tag in _TAG.finditer(html):
        name, (innermost, size) = (tag["name"] or "").lower(), open_tags[-1]
        allowance -= size
        if allowance < 0:
            raise TooCostly
        if tag["odd"]:  # a start tag whose end is not known may hold all the rest
            length = len(html) - tag.start() if tag["odd"].isalpha() else 1
            open_tags.append(("", size + length))
        elif name and name not in _WITHOUT_END_TAG:
            if not tag["end"]:
                open_tags.append((name, size + len(tag[0])))
            elif name == innermost:
                open_tags.pop()
