"""`slipway usage`: what sessions asked for and used, as a table or as CSV."""

import argparse
from dataclasses import astuple, fields
from datetime import date

from rich.table import Table
from rich.text import Text

from portal.usage.report import KEYS, Figures, summarise
from slipway.commands.terminal import new_console, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by",
        type=_keys,
        default=["app"],
        metavar="KEYS",
        help=f"a row for each of these, with commas: {', '.join(KEYS)} (default: app)",
    )
    parser.add_argument(
        "--since", type=_day, metavar="YYYY-MM-DD", help="only sessions launched from that day on"
    )
    parser.add_argument("--csv", action="store_true", help="print CSV, for a spreadsheet")


def _keys(text: str) -> list[str]:
    keys = list(dict.fromkeys(key.strip().lower() for key in text.split(",")))
    if unknown := [key for key in keys if key not in KEYS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(KEYS)}")
    return keys


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError("give a day such as 2026-01-31") from None


def run(args: argparse.Namespace) -> int:
    summary = summarise(args.by, args.since)
    if args.csv:
        print(summary.as_csv(), end="")
        return 0
    table = Table(box=None, pad_edge=False)
    for key in summary.by:
        table.add_column(key, no_wrap=True)
    for each in fields(Figures):
        table.add_column(each.name.replace("_", "\n"), justify="right", no_wrap=True)
    rows = [(tuple(name or "none" for name in names), figures) for names, figures in summary.rows]
    for names, figures in (*rows, (("all", *[""] * len(args.by[1:])), summary.total)):
        table.add_row(*(Text(printable(name)) for name in names), *map(_cell, astuple(figures)))
    console = new_console()
    console.width = 1000  # no figure may be cut short
    console.print(table)
    return 0


def _cell(figure: float | None) -> str:
    if figure is None:
        return "-"
    return f"{figure:,}" if isinstance(figure, int) else f"{figure:,.1f}"
