"""`slipway check`: try each app with every kind of value that its form allows."""

import argparse
import dataclasses
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from slipway.checks.report import CheckReport, Occurrence
from slipway.commands import opening, options
from slipway.model.app import App
from slipway.model.diagnostics import Refused, has_errors
from slipway.surroundings import Surroundings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("apps", metavar="APP_DIR", nargs="+", help="an app, or a folder of apps")
    parser.add_argument("--github", action="store_true", help="print GitHub Actions annotations")
    options.add_live_argument(parser)
    options.add_site_arguments(parser)


def run(args: argparse.Namespace) -> int:
    folders = [app for given in args.apps for app in _app_folders(Path(given))]
    with opening.open_surroundings(args) as surroundings:
        shown = _with_progress_bar(folders) if len(folders) > 1 and sys.stderr.isatty() else folders
        results = [(folder, *_check(folder, args, surroundings)) for folder in shown]
        of_site = surroundings.site.diagnostics
    reports = [report for _, _, report in results]
    if args.json:
        answer = {
            "apps": [report.as_json() for report in reports],
            "site": [found.as_json() for found in of_site],
        }
        print(json.dumps(answer, indent=2))
    else:
        from slipway.commands import check_text

        show = check_text.show_annotations if args.github else check_text.show_reports
        show(results, of_site)
    return int(has_errors([*of_site, *(found for each in reports for found in each.diagnostics)]))


def _has_form(folder: Path) -> bool:
    return any(path.name.lower().startswith("form.y") for path in folder.glob("*"))


def _app_folders(given: Path) -> list[Path]:
    if not given.is_dir():
        options.wrong_call(f"{given} is not a folder.")
    return [given] if _has_form(given) else sorted(filter(_has_form, given.iterdir())) or [given]


def _with_progress_bar(folders: list[Path]) -> Iterator[Path]:
    from rich.console import Console
    from rich.progress import track

    yield from track(folders, "Checking apps", console=Console(stderr=True), transient=True)


def _check(
    folder: Path, args: argparse.Namespace, at: Surroundings
) -> tuple[App | None, CheckReport]:
    try:
        app = opening.open_app(folder, args, at.site)
    except Refused as refusal:
        return None, CheckReport(
            folder.resolve().name, 0, "some", (Occurrence(refusal.diagnostic),)
        )
    opening.warm_for(app, at)
    from slipway.checks.whole_app import check_app

    report = check_app(app, at, cluster=args.cluster)
    if args.live:
        report = dataclasses.replace(report, found=(*report.found, *_asked(app, at, args.cluster)))
    return app, report


def _asked(app: App, at: Surroundings, cluster: str | None) -> Iterator[Occurrence]:
    """One question for each cluster, with the defaults, to spare a busy scheduler."""
    from slipway.checks.exploring.trials import Trials
    from slipway.commands.live import ask_scheduler

    trials = Trials(app, at, cluster)
    for space in trials.spaces():
        values = space.least()
        plan, _ = trials.run(values)
        if plan.cluster and (answer := ask_scheduler(plan, at.site.clusters[plan.cluster])):
            if answer.severity == "error" and space.made_up & values.keys():
                answer = dataclasses.replace(answer, severity="note")  # it may be our own text
            yield Occurrence(answer, values)
