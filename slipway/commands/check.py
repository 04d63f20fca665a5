"""`slipway check`: try each app with every kind of value that its form allows."""

import argparse
import dataclasses
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.progress import track

from slipway.app_folder import block_folders, has_form, is_passenger_app, read_app
from slipway.checks.exploring.trials import Trials
from slipway.checks.for_ood import with_ood_findings
from slipway.checks.images import look_for_images
from slipway.checks.readiness import Readiness, readiness_of
from slipway.checks.report import CheckReport, Occurrence
from slipway.checks.whole_app import check_app
from slipway.commands import check_text, fix, inputs
from slipway.commands.live import ask_scheduler
from slipway.model.app import App
from slipway.model.diagnostics import Refused, has_errors
from slipway.model.limits import Limits
from slipway.surroundings import Surroundings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("apps", metavar="APP_DIR", nargs="+", help="an app, or a folder of apps")
    parser.add_argument("--github", action="store_true", help="print GitHub Actions annotations")
    parser.add_argument("--for-ood", action="store_true", help="warn of what OOD does not support")
    fix.add_arguments(parser)
    inputs.add_live_argument(parser)
    inputs.add_site_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.change_jobs and not (args.fix or args.diff):
        inputs.wrong_call("--change-jobs goes with --fix or --diff.")
    folders = [app for given in args.apps for app in _app_folders(Path(given))]
    cures = fix.Cures(args, folders)
    with inputs.open_surroundings(args) as surroundings:
        shown: Iterable[Path] = folders
        if len(folders) > 1 and sys.stderr.isatty():
            shown = track(folders, "Checking apps", console=Console(stderr=True), transient=True)
        results = [(folder, *_check(folder, args, surroundings, cures)) for folder in shown]
        of_site = surroundings.site.diagnostics
    reports = [report for _, _, report in results]
    if args.json:
        answer = {
            "summary": _summary(args.apps, folders, reports).as_json(),
            "apps": [report.as_json() | cures.as_json(x) for x, _, report in results],
            "site": [found.as_json() for found in of_site],
        }
        print(json.dumps(answer, indent=2))
    elif args.diff:
        for folder, _, report in results:
            fix.say_why_it_fails(folder, report)
    elif args.github:
        check_text.show_annotations(results, of_site)
    else:
        is_a_folder_of_apps = folders != [Path(args.apps[0])]
        summary = _summary(args.apps, folders, reports) if is_a_folder_of_apps else None
        check_text.show_reports(results, of_site, summary)
    return int(has_errors([*of_site, *(found for each in reports for found in each.diagnostics)]))


def _app_folders(given: Path) -> list[Path]:
    if not given.is_dir():
        inputs.wrong_call(f"{given} is not a folder.")
    if has_form(given):
        return [given]
    apps = sorted(filter(has_form, given.iterdir()))
    return [*apps, *_blocks_in_no_app(given, apps)] or [given]


def _summary(paths: list[str], checked: list[Path], reports: list[CheckReport]) -> Readiness:
    skipped = {name: why for given in paths for name, why in _skipped(Path(given), checked)}
    return readiness_of(reports, skipped)


def _skipped(given: Path, checked: list[Path]) -> Iterator[tuple[str, str]]:
    for folder in sorted(given.iterdir()) if given not in checked else ():
        is_hidden = folder.name.startswith(".") or folder.name.lower() == "blocks"
        if folder in checked or is_hidden or (os.access(folder, os.F_OK) and not folder.is_dir()):
            continue
        if not os.access(folder, os.R_OK | os.X_OK):
            yield folder.name, "you may not read it"
        elif is_passenger_app(folder):
            yield folder.name, "it is a Passenger app"
        else:
            yield folder.name, "it has no form"


def _blocks_in_no_app(given: Path, apps: list[Path]) -> list[Path]:
    """The others are checked in their apps, where they have all the fields that they may read."""
    unplaced = block_folders(given)
    for folder in apps if unplaced else ():
        with suppress(Refused):
            for name in read_app(folder, Limits.from_environment()).block_folders:
                unplaced.pop(name, None)
    return list(filter(has_form, unplaced.values()))


def _check(
    folder: Path, args: argparse.Namespace, surroundings: Surroundings, cures: fix.Cures
) -> tuple[App | None, CheckReport]:
    try:
        app = inputs.open_app(folder, args, surroundings.site)
        if args.fix or args.diff:
            cures.cure(folder, app, surroundings)
            app = inputs.open_app(folder, args, surroundings.site)
    except Refused as refusal:
        found = (Occurrence(refusal.diagnostic),)
        return None, CheckReport(folder.resolve().name, 0, "some", found)
    report = check_app(app, surroundings, cluster=args.cluster)
    if args.for_ood:
        report = with_ood_findings(report, app, surroundings, args.cluster)
    if args.live:
        answers = _scheduler_answers(app, surroundings, args.cluster)
        images = look_for_images(app, surroundings, args.cluster)
        report = dataclasses.replace(report, found=(*report.found, *answers, *images))
    return app, report


def _scheduler_answers(
    app: App, surroundings: Surroundings, cluster: str | None
) -> Iterator[Occurrence]:
    """One question for each cluster, with the defaults, to spare a busy scheduler."""
    trials = Trials(app, surroundings, cluster)
    for space in trials.spaces():
        values = space.least()
        plan, _ = trials.run(values)
        if plan.cluster and (
            answer := ask_scheduler(
                plan, surroundings.site.clusters[plan.cluster], surroundings.site
            )
        ):
            if answer.severity == "error" and space.made_up & values.keys():
                answer = dataclasses.replace(answer, severity="note")  # made-up text may be why
            yield Occurrence(answer, values)
