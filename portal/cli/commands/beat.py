"""`slipway beat`: sends the periodic tasks. A site runs exactly one."""

import argparse

from portal.cli import startup
from portal.cli.serve.prepare import prepared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the options that all commands of the portal have."""


def run(args: argparse.Namespace) -> int:
    with prepared():
        from portal.cli.serve import processes

        startup.migrate()
        processes.beat()
    return 0
