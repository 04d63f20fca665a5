"""`slipway web`: a site's pages and API."""

import argparse

from portal.cli.serve import listening


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listening.add_arguments(parser, "SLIPWAY_PORT", 8000)


def run(args: argparse.Namespace) -> int:
    return listening.run(args, "SLIPWAY_PORT", "web")
