"""`slipway backup`. It never upgrades the database, since a backup comes before an upgrade."""

import argparse
import sys
from pathlib import Path

from django.db import DatabaseError

from portal.cli import startup
from portal.cli.backups.whole_file import whole_file
from portal.cli.backups.write import write
from portal.core.errors import CannotRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file to write, or - for standard output")


def run(args: argparse.Namespace) -> int:
    startup.load_django()
    try:
        if args.file == "-":
            write(sys.stdout.buffer)
        else:
            _write_whole(Path(args.file))
            print(f"Wrote {args.file}. It holds sign-ins and password hashes, so keep it private.")
    except DatabaseError as error:
        raise CannotRun(f"The database cannot be read: {str(error).strip()}") from None
    except OSError as error:
        raise CannotRun(f"{args.file} cannot be written: {error.strerror}.") from None
    return 0


def _write_whole(path: Path) -> None:
    """An earlier backup of this name stays until the new one is on the disk."""
    if path.exists() and not path.is_file():
        raise CannotRun(f"{path} is not a file. Name one, such as slipway-backup.gz.")
    with whole_file(path) as file:
        write(file)
