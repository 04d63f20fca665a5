"""Syntax colours, line by line: a keystroke changes one line, and the others are cached."""

from functools import cache, lru_cache
from html import escape

from django.utils.safestring import SafeString
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

# Past these, text is shown plain: a template may print a megabyte.
_LONGEST_LINE = 400
_MOST_LINES = 1000
_FORMATTER = HtmlFormatter(nowrap=True)
_lexer = cache(get_lexer_by_name)


def code_lines(text: str, language: str) -> SafeString:
    lines = text.removesuffix("\n").split("\n", _MOST_LINES)
    coloured = [
        _coloured(line, language) if len(line) <= _LONGEST_LINE else escape(line) for line in lines
    ]
    return SafeString("".join([f'<span class="piece">{line}\n</span>' for line in coloured]))


@lru_cache(maxsize=4096)
def _coloured(line: str, language: str) -> str:
    return highlight(line, _lexer(language, stripnl=False), _FORMATTER).removesuffix("\n")
