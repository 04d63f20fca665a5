"""A rule describes one kind of mistake. Its examples are its tests and its page in the manual."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from slipway.model.diagnostics import Diagnostic, Origin, Replacement, Severity, found_at


@dataclass(frozen=True)
class Rule:
    name: str
    why: str  # Markdown: what it finds, and why that is bad
    bad: Mapping[str, str]  # an app's files, on which `slipway check` reports this rule
    good: Mapping[str, str]  # the files that differ once it is cured
    adapter: str = "slurm"  # of the cluster that the examples run on
    values: Mapping[str, str] = field(default_factory=dict)  # if only these values show it

    def at(
        self,
        origin: Origin,
        severity: Severity,
        message: str,
        fix: str | None = None,
        replacement: Replacement | None = None,
    ) -> Diagnostic:
        return found_at(origin, self.name, severity, message, fix, replacement=replacement)
