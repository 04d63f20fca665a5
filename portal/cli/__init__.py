"""The `slipway` command. Only the chosen command's module is imported, so each starts fast."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Literal, NamedTuple

from portal.core.errors import CannotRun

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # at Python's 700, each request is interrupted several times


class _Command(NamedTuple):
    module: str  # has `add_arguments(parser)` and `run(args) -> int`
    summary: str
    # "engine" needs no data folder, "portal" is imported once Django runs on a migrated one,
    # and "server" sets it up by itself.
    kind: Literal["engine", "portal", "server"] = "portal"


_COMMANDS = {
    "serve": _Command("portal.cli.commands.serve", "run the whole portal for yourself", "server"),
    "preview": _Command("slipway.commands.preview", "show what an app would submit", "engine"),
    "check": _Command("slipway.commands.check", "find the mistakes in apps", "engine"),
    "diff": _Command("slipway.commands.diff", "compare what two versions submit", "engine"),
    "lsp": _Command("slipway.commands.lsp", "run a language server for an editor", "engine"),
    "import": _Command("apps_catalog.transfer.commands.import_apps", "publish apps in the catalog"),
    "sync": _Command("apps_catalog.transfer.commands.sync_apps", "make the catalog match a source"),
    "smoke": _Command("portal.cli.commands.smoke", "launch each app, and see that it answers"),
    "export": _Command(
        "apps_catalog.transfer.commands.export_app", "write an app's files to a folder"
    ),
    "token": _Command("portal.cli.commands.token", "print a new API token"),
    "link": _Command("portal.cli.commands.link", "print a new single-use sign-in link"),
    "usage": _Command("portal.cli.commands.usage", "sum up what sessions asked for and used"),
    "doctor": _Command("portal.cli.doctor", "check this machine and its clusters"),
    "add-user": _Command("portal.cli.commands.add_user", "make a local account"),
    "migrate": _Command("portal.cli.commands.migrate", "set up or upgrade a site's database"),
    "backup": _Command("portal.cli.commands.backup", "write the database to a file", "server"),
    "restore": _Command("portal.cli.commands.restore", "fill a database from a backup", "server"),
    "web": _Command("portal.cli.commands.web", "run a site's web server", "server"),
    "proxy": _Command("portal.cli.commands.proxy", "run a site's proxy to sessions", "server"),
    "worker": _Command("portal.cli.commands.worker", "run a site's Celery worker", "server"),
    "beat": _Command("portal.cli.commands.beat", "send a site's periodic tasks", "server"),
    "manage": _Command("portal.cli.commands.manage", "run one of Django's commands", "server"),
}


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # taking Django apart would be a third of a short command's time
    words = list(sys.argv[1:] if argv is None else argv)
    name = _overview().parse_args(words[:1]).command
    try:
        return _run(name, words[1:])
    except CannotRun as error:
        print(f"slipway {name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("slipway", version("slipway"))
        parser.exit()


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "slipway", description="Build, preview and launch interactive apps on HPC clusters."
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version")
    names = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in _COMMANDS.items():
        names.add_parser(name, help=command.summary)
    return parser


def _run(name: str, words: list[str]) -> int:
    command = _COMMANDS[name]
    # A command may declare --data or --clusters itself, with its own help.
    parser = argparse.ArgumentParser(
        f"slipway {name}", description=command.summary, conflict_handler="resolve"
    )
    if command.kind != "engine":
        from portal.cli import startup

        startup.add_arguments(parser)
        words = startup.apply_arguments(words)
        if name == "manage":  # Django parses these itself
            return int(import_module(command.module).run(words))
        if command.kind == "portal":
            startup.load_django(create=not {"-h", "--help"} & set(words))
    module = import_module(command.module)
    module.add_arguments(parser)
    args = parser.parse_args(words)
    if command.kind == "portal":
        startup.migrate(upgrade_site=name == "migrate")
    return int(module.run(args))
