"""What comes before any command of the portal: the data folder, Django and the database."""

import argparse
import atexit
import fcntl
import os
import socket
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection, connections

from portal.cli.serve.lock import holder
from portal.core import data_folder
from portal.core.errors import CannotRun

# Settings are read from the environment, so that is where these options go.
_FOLDER_OPTIONS = {
    "--data": ("SLIPWAY_DATA", "the portal's own folder (default: ~/.local/share/slipway)"),
    "--clusters": ("SLIPWAY_CLUSTERS", "cluster files in Open OnDemand's format"),
    "--ood-config": ("SLIPWAY_OOD_CONFIG", "Open OnDemand's settings, as in /etc/ood/config"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option, (variable, summary) in _FOLDER_OPTIONS.items():
        parser.add_argument(option, metavar="DIR", help=f"{summary}; or set {variable}")
    parser.allow_abbrev = False  # `apply_arguments` would not see a shortened one


def apply_arguments(words: list[str]) -> list[str]:
    """Moves the folder options to the environment, and gives back the other words."""
    parser = argparse.ArgumentParser("slipway", add_help=False)
    add_arguments(parser)
    given, others = parser.parse_known_args(words)
    for (option, (variable, _)), folder in zip(
        _FOLDER_OPTIONS.items(), vars(given).values(), strict=True
    ):
        if folder is None:
            continue
        path = Path(folder).expanduser().resolve()
        if not path.is_dir() and (path.exists() or option != "--data"):
            parser.error(f"{option}: {folder} is not a folder")
        os.environ[variable] = str(path)
    return others


def create_data_folder() -> Path:
    folder = data_folder.location()
    try:
        data_folder.create(folder)
    except OSError as error:
        raise CannotRun(
            f"The data folder {folder} cannot be used: {error.strerror}. "
            "Choose another with --data."
        ) from None
    if (found := holder(folder)) and found.host != socket.gethostname():
        raise CannotRun(
            f"The data folder {folder} is in use by `slipway serve` on {found.host}, and SQLite "
            f"is safe on one host only. Run this there; if it has ended, delete {found.path}."
        )
    return folder


def load_django(*, create: bool = True) -> None:
    if create:
        create_data_folder()
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        raise CannotRun(f"A setting is wrong: {error}") from None
    atexit.register(connections.close_all)  # so that SQLite folds its log into the database


def migrate(*, upgrade_site: bool = False) -> None:
    """One person's database is kept up to date unasked. A site's waits for `slipway migrate`."""
    from django.core.management import call_command
    from django.db.migrations.executor import MigrationExecutor

    try:
        with (settings.SLIPWAY_DATA / "migrate.lock").open("w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            executor = MigrationExecutor(connection)
            if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
                raise CannotRun(
                    "The database is from a newer Slipway. Run that one, or restore a backup from "
                    "before the upgrade."
                )
            if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
                return
            if settings.SLIPWAY_SITE and executor.loader.applied_migrations and not upgrade_site:
                raise CannotRun(
                    "The database is from an older Slipway. Back it up, then run `slipway migrate`."
                )
            call_command("migrate", verbosity=0, skip_checks=True)
    except (DatabaseError, OSError) as error:
        raise CannotRun(f"The database cannot be used: {str(error).strip()}") from None
