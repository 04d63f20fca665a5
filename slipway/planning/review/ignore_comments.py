"""`# slipway: ignore RULE` switches a rule off for its own line, or alone for the next one."""

import re
from functools import lru_cache

from slipway.model.app import App, AppFile
from slipway.model.diagnostics import Diagnostic

_COMMENT = re.compile(rb"(?:<%-?\s*#|\{#-?|#)\s*slipway:\s*ignore\s+([\w, -]+)", re.IGNORECASE)


def is_silenced(found: Diagnostic, app: App) -> bool:
    file = app.files.get(found.file or "")
    return file is not None and (found.line, found.rule) in _silenced(file)


@lru_cache(maxsize=64)
def _silenced(file: AppFile) -> set[tuple[int, str]]:
    silenced = set()
    for number, line in enumerate(file.content.split(b"\n"), 1):
        if comment := _COMMENT.search(line):
            stands_alone = not line[: comment.start()].strip(b" \t\xef\xbb\xbf")
            rules = comment[1].decode().lower().replace(",", " ").split()
            silenced |= {(number + stands_alone, rule) for rule in rules}
    return silenced
