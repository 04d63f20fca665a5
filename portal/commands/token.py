"""`slipway token`: prints a new API token, and nothing else."""

import argparse

from apps_catalog import audit
from portal.accounts import people
from portal.accounts.models import ApiToken


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", metavar="NAME", help="whom it acts for (default: you)")


def run(args: argparse.Namespace) -> int:
    user = people.named(args.user)
    audit.record(None, "made an API token", user)
    print(ApiToken.issue(user, "Made on the command line"))
    return 0
