"""`slipway token`: prints a new API token, and nothing else."""

import argparse
import sys

from django.template.defaultfilters import pluralize

from apps_catalog.versions import audit
from portal.accounts import command_users
from portal.accounts.models import ApiToken


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", metavar="NAME", help="whom it acts for (default: you)")
    parser.add_argument(
        "--days",
        type=_days,
        default=ApiToken.USUAL_DAYS,
        metavar="N",
        help=f"when it expires, at most {ApiToken.MOST_DAYS} (default: {ApiToken.USUAL_DAYS})",
    )


def _days(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= ApiToken.MOST_DAYS):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {ApiToken.MOST_DAYS}")
    return int(text)


def run(args: argparse.Namespace) -> int:
    user = command_users.named(args.user)
    lifetime = f"It lasts {args.days} day{pluralize(args.days)}."
    audit.record(None, "made an API token", user, lifetime)
    print(ApiToken.issue(user, "Made on the command line", args.days))
    if sys.stderr.isatty():
        print(lifetime, file=sys.stderr)
    return 0
