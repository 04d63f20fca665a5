"""`slipway diff`: what changes for jobs between two versions of an app."""

import argparse
import json

from slipway.checks.comparison import Comparison, compare
from slipway.commands import inputs
from slipway.commands.terminal import new_console, printable, show_diagnostic
from slipway.model.diagnostics import Refused, has_errors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD_DIR")
    parser.add_argument("new", metavar="NEW_DIR")
    inputs.add_site_arguments(parser)


def run(args: argparse.Namespace) -> int:
    with inputs.open_surroundings(args) as surroundings:
        try:
            old, new = (inputs.open_app(f, args, surroundings.site) for f in (args.old, args.new))
            comparison = compare(old, new, surroundings, args.cluster)
        except Refused as refusal:
            comparison = Comparison(0, 0, (), (refusal.diagnostic,))
    if args.json:
        print(json.dumps(comparison.as_json(), indent=2))
    else:
        console = new_console()
        for found in comparison.errors:
            show_diagnostic(console, found, None)
        for line in comparison.lines:
            console.print(printable(line))
        console.print(f"Sets of values compared: {comparison.explored:,}", style="dim")
    return int(has_errors(comparison.errors))
