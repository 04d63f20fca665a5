"""The options that preview, check and diff share."""

import argparse
import sys
from typing import NoReturn


def add_site_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--clusters", metavar="DIR", help="a folder of cluster files")
    add("--cluster", metavar="ID", help="use this cluster, whichever the app names")
    add("--ood-config", metavar="DIR", help="a site's OOD configuration, such as /etc/ood/config")
    add("--site-access", action="store_true", help="run ERB templates as you, with no sandbox")
    add("--no-sandbox", action="store_true", help="run templates even where bubblewrap cannot")
    add("--json", action="store_true", help="print JSON")


def add_live_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--live", action="store_true", help="ask the scheduler; nothing is queued")


def wrong_call(message: str) -> NoReturn:
    print(f"slipway: {message}", file=sys.stderr)
    raise SystemExit(2)
