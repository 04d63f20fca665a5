"""`slipway preview`: what an app would submit for given values."""

import argparse
import json
from pathlib import Path

from slipway.commands import options
from slipway.render.workers import head_start


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("app", metavar="APP_DIR")
    add("--set", metavar="NAME=VALUE", action="append", default=[], help="give a field a value")
    add("--values", metavar="FILE.json", help="an object of values; --set wins over it")
    add("--sub-app", metavar="NAME", help="merge local/NAME.yml over the form")
    options.add_live_argument(parser)
    options.add_site_arguments(parser)


def run(args: argparse.Namespace) -> int:
    values = _values(args)
    with head_start.for_app(args.app, wanted=not (args.site_access or args.no_sandbox)):
        from slipway.commands.previewing import preview

        return preview(values, args)


def _values(args: argparse.Namespace) -> dict[str, object]:
    values = {}
    if args.values:
        try:
            values = json.loads(Path(args.values).read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            options.wrong_call(f"{args.values} cannot be read as JSON: {error}")
        if not isinstance(values, dict):
            options.wrong_call(f'{args.values} must hold an object, such as {{"cores": 4}}.')
    for setting in args.set:
        name, equals, value = setting.partition("=")
        if not equals or not name.strip():
            options.wrong_call(f"--set takes NAME=VALUE, not {setting!r}.")
        values[name.strip()] = value
    return values
