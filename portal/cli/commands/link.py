"""`slipway link`: another sign-in link, for when the one that `serve` printed is used up."""

import argparse

from django.conf import settings

from apps_catalog.versions import audit
from portal.accounts import command_users, links
from portal.cli.serve.lock import holder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", metavar="NAME", help="whom it signs in (default: you)")


def run(args: argparse.Namespace) -> int:
    serving = holder(settings.SLIPWAY_DATA)
    user = command_users.named(args.user)
    audit.record(None, "made a sign-in link", user)
    print(links.issue(user, serving.origin if serving else None))
    return 0
