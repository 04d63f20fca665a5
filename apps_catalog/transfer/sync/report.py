"""What a sync did or would do. Its fields are the keys of the JSON."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from apps_catalog.transfer.sources import Commit

Action = Literal["added", "changed", "retired", "drafted", "held", "left", "unchanged"]
_HEADINGS: dict[Action, str] = {
    "added": "Added",
    "changed": "Changed",
    "retired": "Retired",
    "drafted": "Given a draft",
    "held": "Held at a restored version",
    "left": "Left alone",
    "unchanged": "Unchanged",
}


@dataclass
class Entry:
    name: str  # an app's, or blocks/NAME
    action: Action
    version: int | None = None  # its current one afterwards
    job_changes: list[str] = field(default_factory=list)  # only in a dry run
    errors: list[str] = field(default_factory=list)
    stops_sync: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass
class SyncReport:
    source: str
    dry_run: bool
    commit: Commit | None = None
    trusted: bool = False
    apps: list[Entry] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # about the source as a whole
    notes: list[str] = field(default_factory=list)

    @property
    def is_stopped(self) -> bool:
        return bool(self.errors) or any(each.stops_sync for each in self.apps)

    @property
    def has_failed(self) -> bool:
        """Also where it went in, but with a new app that cannot launch."""
        return self.is_stopped or any(x.errors and x.action == "added" for x in self.apps)

    @property
    def summary(self) -> str:
        if self.is_stopped:
            return f"The sync {'would stop' if self.dry_run else 'stopped'}. Nothing was changed."
        counts = (
            f"{count} {action}"
            for action in _HEADINGS
            if (count := sum(each.action == action for each in self.apps))
        )
        lead = "A dry run, which changes nothing" if self.dry_run else "Synced"
        return f"{lead}: {', '.join(counts)}."

    def as_json(self) -> dict[str, Any]:
        applied = not (self.dry_run or self.is_stopped)
        return asdict(self) | {
            "ok": not self.has_failed,
            "applied": applied,
            "summary": self.summary,
        }

    def as_markdown(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield f"Source: {self.source}"
        if commit := self.commit:
            subject = commit.message.partition("\n")[0]
            local = ", with changes that are not committed" * commit.has_local_changes
            yield f"Commit: {commit.id[:12]} {_code(subject)} by {_code(commit.author)}{local}"
        for action, heading in _HEADINGS.items():
            entries = [x for x in self.apps if x.action == action]
            if entries := [x for x in entries if action != "unchanged" or x.errors or x.notes]:
                yield f"\n## {heading}\n"
            for each in entries:
                yield f"- {each.name}"
                yield from (f"  - **error:** {_code(line)}" for line in each.errors)
                yield from (f"  - {_code(line)}" for line in each.job_changes)
                yield from (f"  - {line}" for line in each.notes)
        yield from (f"\n**error:** {line}" for line in self.errors)
        yield from (f"\n{line}" for line in self.notes)
        yield f"\n{self.summary}"


def _code(text: str) -> str:
    """So that an app's text stays text in a pull request."""
    text = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
