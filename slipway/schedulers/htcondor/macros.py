"""Macros: `$()` is filled in at submission, and `$$()` from the matched slot."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

NOTHING = "$(SlipwayUnset)"  # a macro that nobody defines
_START = re.compile(r"(?<!\$)\$++(?=\w*+\()")
_AT_MATCH = re.compile(r"\$\$\((?:\[((?:(?!\$\$\().)*?)\]|([\w.]++)(?::([^()]*+))?)\)")
_OWN = ("DOLLARDOLLAR", "SlipwayUnset")


@dataclass(frozen=True, slots=True)
class SlotMacro:
    """`$$([EXPRESSION])`, `$$(ATTRIBUTE)` or `$$(ATTRIBUTE:DEFAULT)`."""

    written: str
    expression: str | None
    attribute: str | None
    default: str | None


def slot_macros(text: str) -> list[SlotMacro]:
    found = (SlotMacro(each[0], each[1], each[2], each[3]) for each in _AT_MATCH.finditer(text))
    return [macro for macro in found if macro.attribute not in _OWN]


def has_macro(text: str) -> bool:
    return _START.search(text) is not None


def literal(text: str) -> str:
    """Escapes the macros in the text, so that it reaches the job unchanged."""
    return _START.sub(_literal_dollars, text)


def _literal_dollars(found: re.Match[str]) -> str:
    pairs, single = divmod(len(found[0]), 2)
    # HTCondor scans the result of $(DOLLAR) again, and would expand a second one there.
    is_read_again = found.string[found.end() : found.end() + 7].upper() == "(DOLLAR"
    dollar = "$$(SlipwayUnset:$)" if is_read_again else "$(DOLLAR)"
    return "$$(DOLLARDOLLAR)" * pairs + dollar * single


def without_macros_from(text: str, typed: Iterable[str], made_from: Iterable[str]) -> str:
    """The app's own macros stay. Those in a user's `typed` values become plain text.

    `made_from` are the typed values that went into this text. If a template has changed one, its
    macros can no longer be told from the app's, and all become plain.
    """
    if any(has_macro(value) and value not in text for value in made_from):
        return literal(text)
    theirs = sorted(filter(has_macro, typed), key=len, reverse=True)
    if not theirs:
        return text
    return re.sub("|".join(map(re.escape, theirs)), lambda found: literal(found[0]), text)
