"""Publish the apps of a folder, a zip or a git repository."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from apps_catalog import importing, sources
from apps_catalog.sources.repository import is_url, without_password
from slipway.diagnostics import Refused
from slipway.site_files import load_site


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="an app's folder, a folder of apps, a zip, or a git URL (add #BRANCH or #TAG)",
    )
    parser.add_argument("--message", help="what the history says of the new versions")
    parser.add_argument(
        "--site-access", action="store_true", help="let these versions' templates run as the user"
    )


def run(args: Namespace) -> int:
    try:
        source = _read(args.source)
        message = args.message or f"Import from {without_password(args.source)}"
        outcomes = importing.import_source(source, None, message, site_access=args.site_access)
    except Refused as refused:
        print(f"Nothing was imported. {refused}", file=sys.stderr)
        return 1
    for outcome in outcomes:
        print(f"{outcome.app.slug}: {outcome.result}, {outcome.version.label}")
        for note in outcome.notes:
            print(f"  {note}")
    for folder in source.skipped:
        print(f"{folder}: skipped, as it has no form and so is no interactive app")
    return 0


def _read(given: str) -> sources.Source:
    source = sources.read_git(given) if is_url(given) else sources.read_path(Path(given))
    return importing.for_site(source, load_site())
