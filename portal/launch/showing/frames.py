"""Templates that are rendered once, with holes for what each keystroke changes.

The template language is slow, and most of what it would write is the same as last time.
"""

import secrets
from collections.abc import Hashable

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from portal.launch.showing.remembering import remembered

_EDGE = secrets.token_hex(16)  # of a hole; no app's or user's text can hold it


def framed(template: str, fixed: dict[str, Hashable], **changing: SafeString) -> SafeString:
    """The template with both kinds of name. It may print or test a changing one, and no more."""
    holes = tuple([name for name, html in changing.items() if html])
    pieces = _pieces(template, tuple(fixed.items()), holes).copy()
    pieces[1::2] = [changing[name] for name in pieces[1::2]]
    return SafeString("".join(pieces))


def _cut(
    template: str, fixed: tuple[tuple[str, Hashable], ...], holes: tuple[str, ...]
) -> list[str]:
    """Text and the names of holes, in turns."""
    context = dict(fixed) | {name: f"{_EDGE}{name}{_EDGE}" for name in holes}
    return render_to_string(template, context).split(_EDGE)


# A verdict may quote what the user typed.
_pieces = remembered(_cut, calls=1024, characters=8000)
