"""What a row is given: the options, and an empty portal that this process is set up for."""

import os
import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from bench.table import Line
from portal.cli import startup


class LeftOut(Exception):
    """The rest of a row cannot be measured here. The text says what it needs."""


@dataclass(frozen=True)
class Options:
    ood: Path | None = None
    oracle: Path | None = None
    apps: Path | None = None
    quick: bool = False


@dataclass(frozen=True)
class Run:
    options: Options
    folder: Path

    @property
    def clusters(self) -> Path:
        return self.folder / "clusters"

    def count(self, usual: int) -> int:
        return max(2, usual // 20) if self.options.quick else usual


def measure_row(name: str, options: Options) -> tuple[list[Line], LeftOut | None]:
    """For a fresh process, as it loads Django. None of the caller's own settings apply."""
    for variable in list(os.environ):
        if variable.startswith("SLIPWAY_") or variable in ("DATABASE_URL", "REDIS_URL"):
            del os.environ[variable]
    lines: list[Line] = []
    with tempfile.TemporaryDirectory(prefix="slipway-bench-", ignore_cleanup_errors=True) as folder:
        run = Run(options, Path(folder))
        _set_up_portal(run)
        try:
            for line in import_module(f"bench.rows.{name}").measure(run):
                lines.append(line)
        except LeftOut as reason:
            return lines, reason
    return lines, None


def _set_up_portal(run: Run) -> None:
    run.clusters.mkdir()
    os.environ.update(
        SLIPWAY_DATA=str(run.folder / "data"),
        SLIPWAY_SESSIONS_ROOT=str(run.folder / "sessions"),
        SLIPWAY_CLUSTERS=str(run.clusters),
        SLIPWAY_LOG_LEVEL="warning",
        # The limits are still counted, but one client here stands for many.
        SLIPWAY_LIMIT_PREVIEWS_PER_SECOND="100000",
        SLIPWAY_LIMIT_LAUNCHES_PER_MINUTE="1000",
        SLIPWAY_LIMIT_LIVE_SESSIONS="1000",
    )
    startup.load_django()
    startup.migrate()
