"""`slipway proxy`: a site's proxy to desktops and web apps."""

import argparse

from portal.cli.serve import site_server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    site_server.add_arguments(parser, "SLIPWAY_PROXY_PORT", 8001)


def run(args: argparse.Namespace) -> int:
    return site_server.run(args, "SLIPWAY_PROXY_PORT", "proxy")
