"""`slipway restore`, which is also the way from SQLite to PostgreSQL."""

import argparse
import sys
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError

from portal.cli import startup
from portal.cli.serve.lock import hold
from portal.core.errors import CannotRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a backup, or - for standard input")
    parser.add_argument(
        "--replace", action="store_true", help="delete the users, apps and sessions that are there"
    )


def run(args: argparse.Namespace) -> int:
    startup.load_django()
    from apps_catalog.versions import audit
    from portal.cli.backups.restore import is_in_use, restore

    try:
        with hold(settings.SLIPWAY_DATA):
            if is_in_use() and not args.replace:
                raise CannotRun(
                    "The database already holds users or apps. Restore into an empty one, or "
                    "stop the portal and add --replace."
                )
            with sys.stdin.buffer if args.file == "-" else Path(args.file).open("rb") as file:
                restore(file)
    except DatabaseError as error:
        raise CannotRun(f"Nothing was changed. The database says: {str(error).strip()}") from None
    except OSError as error:
        raise CannotRun(f"{args.file} cannot be read: {error.strerror}.") from None
    startup.migrate(upgrade_site=True)
    audit.record(None, "restore backup", args.file)
    print("The backup is restored.")
    return 0
