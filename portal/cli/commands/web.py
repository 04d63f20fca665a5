"""`slipway web`: a site's pages and API."""

import argparse

from portal.cli.serve import site_server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    site_server.add_arguments(parser, "SLIPWAY_PORT", 8000)


def run(args: argparse.Namespace) -> int:
    return site_server.run(args, "SLIPWAY_PORT", "web")
