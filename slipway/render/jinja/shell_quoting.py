"""Quotes each value in a shell script for the place where it stands, so that it stays text."""

import re
import shlex
from collections.abc import Callable

from slipway.render.jinja.shell_places import SLOT, Quoting, ShellPlace, places
from slipway.render.jinja.traced import Fragment

_SHELL_FILE = re.compile(r"\.(ba|k|z)?sh\.j2$", re.I)
_SHELL_SHEBANG = re.compile(r"#![^\n]*\b(ba|da|k|z)?sh\b")
_QUOTE: dict[Quoting, Callable[[str], str]] = {
    "bare": shlex.quote,
    "double": lambda text: re.sub(r'[\\"$`]', r"\\\g<0>", text),
    "single": lambda text: text.replace("'", "'\\''"),
    "ansi": lambda text: re.sub(r"[\\']", r"\\\g<0>", text),
    "comment": lambda text: text.replace("\n", " "),
    "document": lambda text: re.sub(r"[\\$`]", r"\\\g<0>", text),
    "verbatim": str,
}
_ONLY = {
    "arithmetic": (re.compile(r"-?[0-9]+"), "in arithmetic, which takes only a whole number"),
    "fragile": (
        re.compile(r"[\w@%+=:,./-]+"),
        "in backquotes or ${…}, or right after $ or a backslash, where only a plain word is safe",
    ),
}


class Unquotable(Exception):
    def __init__(self, part: Fragment, reason: str) -> None:
        subject = f"The value of {part.fields[0]}" if part.fields else "A value"
        super().__init__(f"{subject} cannot be put into the script safely: {reason}.")
        self.part = part


def is_shell_script(path: str, text: str) -> bool:
    return bool(_SHELL_FILE.search(path) or _SHELL_SHEBANG.match(text))


def quoted(parts: list[Fragment]) -> list[Fragment]:
    if nul := next((part for part in parts if SLOT in part.text), None):
        raise Unquotable(nul, "it holds a NUL character")
    found = iter(places("".join([SLOT if part.kind == "value" else part.text for part in parts])))
    result, in_documents, start = [], [], 0
    for part in parts:
        if part.kind == "value":
            place = next(found)
            part = Fragment(_quote(part, place), part.line, part.kind, part.fields)
            if place.delimiters:
                in_documents.append((part, start, place))
        result.append(part)
        start += len(part.text)
    script = "".join([part.text for part in result]) if in_documents else ""
    for part, start, place in in_documents:
        _keep_inside_document(script, part, start, place)
    return result


def _quote(part: Fragment, place: ShellPlace) -> str:
    if place.quoting == "bare" and part.bare is not None:
        return part.bare
    if place.quoting not in _ONLY:
        text = _QUOTE[place.quoting](part.text)
        if place.delimiters and place.quoting in ("bare", "single"):
            # A here-document joins continued lines before it reads the quotes of a $(…) in it.
            return text.replace("\\\n", "\\''\n")
        return text
    allowed, where = _ONLY[place.quoting]
    if not allowed.fullmatch(part.text):
        raise Unquotable(part, f"it stands {where}")
    return part.text


def _keep_inside_document(script: str, part: Fragment, start: int, place: ShellPlace) -> None:
    end = script.find("\n", start + len(part.text))
    lines = script[script.rfind("\n", 0, start) + 1 : end if end >= 0 else None].split("\n")
    for delimiter in place.delimiters:
        # Inside $(…), bash also ends a here-document at its delimiter followed by a parenthesis.
        ending = re.compile(rf"\t*{re.escape(delimiter)}(\\?|.*\).*)", re.S)
        if any(map(ending.fullmatch, lines)):
            raise Unquotable(part, f"its line {delimiter} would end the here-document")
