"""`slipway worker`: one Celery worker. A site runs as many as it likes."""

import argparse

from portal.cli import startup
from portal.cli.serve.prepare import prepared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the options that all commands of the portal have."""


def run(args: argparse.Namespace) -> int:
    with prepared():
        from portal.cli.serve import processes

        startup.migrate()
        processes.worker()
    return 0
