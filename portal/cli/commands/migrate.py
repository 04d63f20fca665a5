"""`slipway migrate`. The database has been brought up to date by the time this runs."""

import argparse

from apps_catalog.transfer import starters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--starter-apps", action="store_true", help="also add the starter apps that are missing"
    )


def run(args: argparse.Namespace) -> int:
    for app in starters.update_untouched():
        print(f"Updated the starter app {app.current}.")
    if args.starter_apps:
        starters.add_missing()
    print("The database is up to date.")
    return 0
