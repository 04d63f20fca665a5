#!/usr/bin/env python
"""Django's commands, for a checkout. An installed Slipway has them as `slipway manage`."""

import sys

from portal.cli import main

if __name__ == "__main__":
    sys.exit(main(["manage", *sys.argv[1:]]))
