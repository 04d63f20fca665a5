"""What changed in the text between two versions."""

from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice
from typing import Literal

from apps_catalog.models import AppVersion
from apps_catalog.versions.engine import files_of
from slipway.model.app import AppFile, decode
from slipway.model.diagnostics import Refused

_Kind = Literal["added", "removed", "changed"]
_MOST_LINES = 5000  # difflib can take the square of this


@dataclass(frozen=True)
class FileChange:
    path: str
    kind: _Kind
    lines: tuple[str, ...]  # of a unified diff: each starts with "@", "+", "-" or a space
    note: str = ""  # what the lines cannot show


def between(old: AppVersion | None, new: AppVersion) -> list[FileChange]:
    before, after = files_of(old) if old else {}, files_of(new)
    return [
        _change(path, before.get(path), after.get(path))
        for path in sorted({*before, *after})
        if before.get(path) != after.get(path)
    ]


def _change(path: str, old: AppFile | None, new: AppFile | None) -> FileChange:
    notes, lines = [], tuple[str, ...]()
    if old and new and old.mode != new.mode:
        notes.append(f"Its mode was {old.mode:o} and is {new.mode:o}.")
    before, after = _lines(path, old), _lines(path, new)
    if before is None or after is None:
        notes.append("It is not text, or too long to compare.")
    else:
        lines = tuple(islice(unified_diff(before, after, lineterm=""), 2, None))
        if not lines and old and new and old.content != new.content:
            notes.append("Only its line ends or its byte-order mark changed.")
    kind: _Kind = "changed" if old and new else "added" if new else "removed"
    return FileChange(path, kind, lines, " ".join(notes))


def _lines(path: str, file: AppFile | None) -> list[str] | None:
    if file is None:
        return []
    if file.link:
        return [f"a link to {file.link}"]
    if b"\0" in file.content or file.content.count(b"\n") > _MOST_LINES:
        return None
    try:
        text = decode(file.content, path)
    except Refused:
        return None
    # Not `splitlines`, which also breaks at signs that end no line, and so no comment, in a script.
    return text.removesuffix("\n").split("\n") if text else []
