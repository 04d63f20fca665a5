"""Markdown and HTML written by an app's author, made safe to put in a page."""

from threading import Lock

import nh3
from cachetools import LRUCache, cached
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from slipway.diagnostics import Refused
from slipway.limits import Limits

_MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])

# Bootstrap classes that only colour or space text. Others could lay an app's HTML over the page.
_TONES = ("primary", "secondary", "success", "danger", "warning", "info")
_CLASSES = {
    *("alert", "badge", "small", "lead", "table", "table-sm", "text-muted", "fw-bold"),
    *(f"{kind}-{tone}" for kind in ("alert", "text", "text-bg") for tone in _TONES),
}
_CLEANER = nh3.Cleaner(
    allowed_classes=dict.fromkeys(("div", "p", "span", "strong", "b", "table"), _CLASSES),
    url_schemes={"http", "https", "mailto"},
)


# A template can print another megabyte each time, so what is remembered is bounded by its size.
_REMEMBERED_CHARACTERS = 4_000_000
_ENTRY_CHARACTERS = 200


def sanitized(html: str) -> SafeString:
    """The HTML without scripts, styles, forms or event handlers."""
    return mark_safe(_CLEANER.clean(html))


def markdown(text: str) -> SafeString:
    return _remembered(text, False)[1]


def inline_markdown(text: str) -> SafeString:
    """For a label or a single line: no paragraph is put around it."""
    return _remembered(text, True)[1]


@cached(
    LRUCache(_REMEMBERED_CHARACTERS, lambda texts: _ENTRY_CHARACTERS + sum(map(len, texts))),
    lock=Lock(),
)
def _remembered(text: str, is_inline: bool) -> tuple[str, SafeString]:
    """With the source, which counts towards the size."""
    convert, limits = (
        _MARKDOWN.renderInline if is_inline else _MARKDOWN.render,
        Limits.from_environment(),
    )
    html = sanitized(convert(text[: limits.markdown_bytes]))
    if len(text) > limits.markdown_bytes:
        html += sanitized(convert(left_out(limits)))
    return text, html


def left_out(limits: Limits) -> str:
    """What stands in place of Markdown past the limit, which would take seconds to convert."""
    return f"[Left out. {Refused(limits.exceeded('markdown_bytes', 'The amount of text'))}]"
