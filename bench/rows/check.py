"""`slipway check` from start to exit. For public apps a sample is one run on one app."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.catalog import public_apps, with_fields
from bench.commands import slipway
from bench.run import Run
from bench.table import Figure, Line, Target
from bench.timing import milliseconds
from slipway.model.limits import Limits
from tests.services.folders import write_files


def measure(run: Run) -> Iterator[Line]:
    files = {path: file.content for path, file in with_fields(200).files.items()}
    wide = write_files(run.folder / "wide", files)
    seconds = milliseconds(partial(_check_in_full, wide)) / 1000
    yield Line(
        Figure("`check` of a form with 200 fields", [seconds], "s"),
        Figure("its budget", [Limits().check_seconds], "s"),
        Target("at most", 1),
    )
    apps = public_apps(run)
    checks, previews = zip(*((_cold("check", a), _cold("preview", a)) for a in apps), strict=True)
    yield Line(
        Figure(f"`check`, {len(apps)} public apps", checks),
        Figure("one cold `preview`", previews),
        Target("at most", 20),
    )


def _cold(command: str, app: Path) -> float:
    arguments = (command, app, "--cluster", "slurm", "--json")
    return milliseconds(partial(slipway, *arguments, may_find_errors=True))


def _check_in_full(app: Path) -> None:
    [report] = json.loads(slipway("check", app, "--json"))["apps"]
    if any(found["rule"] == "limit" for found in report["diagnostics"]):
        raise RuntimeError("The check was cut short by a limit.")
