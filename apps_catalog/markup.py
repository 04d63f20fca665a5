"""Markdown and HTML written by an app's author, made safe to put in a page."""

from functools import lru_cache

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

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


def sanitized(html: str) -> SafeString:
    """The HTML without scripts, styles, forms or event handlers."""
    return mark_safe(_CLEANER.clean(html))


@lru_cache(maxsize=2048)
def markdown(text: str) -> SafeString:
    return sanitized(_MARKDOWN.render(text))


@lru_cache(maxsize=2048)
def inline_markdown(text: str) -> SafeString:
    """For a label or a single line: no paragraph is put around it."""
    return sanitized(_MARKDOWN.renderInline(text))
