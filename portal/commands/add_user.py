"""`slipway add-user`: a local account, such as a site's first admin."""

import argparse
import getpass
import sys

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from apps_catalog import audit, roles
from portal.accounts.models import User
from portal.cli import CannotRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--role", choices=("researcher", "author", "admin"), default="researcher")
    parser.add_argument(
        "--unix-name", default="", help="the account its jobs run as (default: NAME)"
    )
    parser.add_argument(
        "--no-password",
        action="store_true",
        help="it signs in some other way; else the password is asked for, or read from stdin",
    )


def run(args: argparse.Namespace) -> int:
    user = User(username=args.name, unix_name=args.unix_name)
    user.set_unusable_password()
    try:
        user.full_clean()
        if not args.no_password:
            password = _read_password()
            validate_password(password, user)
            user.set_password(password)
    except ValidationError as error:
        raise CannotRun(" ".join(error.messages)) from None
    user.save()
    roles.set_role(user, args.role)
    audit.record(None, "added a user", user, args.role)
    print(f"Added {user} as {args.role}.")
    return 0


def _read_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass.getpass("Password: ")
    if getpass.getpass("Again: ") != password:
        raise CannotRun("The two passwords differ. Nothing was changed.")
    return password
