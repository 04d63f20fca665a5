"""Markdown and HTML written by an app's author, made safe to put in a page."""

from threading import Lock
from typing import Literal

import nh3
from cachetools import LRUCache, cached
from django.template.defaultfilters import linebreaksbr
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from apps_catalog.text import markup_cost
from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits

_MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
_MARKDOWN.use(markup_cost.meter)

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


# Every preview converts the same help texts, so they are cached. The cache is limited by size.
_CACHED_CHARACTERS = 4_000_000
_ENTRY_CHARACTERS = 200

_Kind = Literal["html", "markdown", "inline"]
_AS_TYPED = (
    '<span class="small text-muted">[Shown without formatting, which would take too long. '
    "Its author can close all tags and brackets, or shorten it.]</span><br>{}"
)


def sanitized(html: str) -> SafeString:
    """The HTML without scripts, styles, forms or event handlers."""
    return _cached_html(html, "html")[1]


def markdown(text: str) -> SafeString:
    return _cached_html(text, "markdown")[1]


def inline_markdown(text: str) -> SafeString:
    """For a label or a single line: no paragraph is put around it."""
    return _cached_html(text, "inline")[1]


@cached(
    LRUCache(_CACHED_CHARACTERS, lambda texts: _ENTRY_CHARACTERS + sum(map(len, texts))),
    lock=Lock(),
)
def _cached_html(text: str, kind: _Kind) -> tuple[str, SafeString]:
    """Returns the source too, so that it counts towards the cache's size."""
    limits = Limits.from_environment()
    shown = text[: limits.markdown_bytes]
    try:
        html = _converted(shown, kind)
    except markup_cost.TooCostly:
        html = format_html(_AS_TYPED, linebreaksbr(escape(shown)))
    if shown != text:
        html += _converted(left_out(limits), kind)
    return text, html


def _converted(text: str, kind: _Kind) -> SafeString:
    html = text if kind == "html" else markup_cost.html_of(_MARKDOWN, text, kind == "inline")
    markup_cost.check_nesting(html)
    html = _CLEANER.clean(html)
    markup_cost.check_growth(text, len(html))
    return mark_safe(html)


def left_out(limits: Limits) -> str:
    """What stands in place of markup past the limit, which would take seconds to convert."""
    return f"[Left out. {Refused(limits.exceeded('markdown_bytes', 'The amount of text'))}]"
