"""Debian 13 in a folder, for the programs that Debian 12 lacks."""

import subprocess
from functools import cache
from pathlib import Path


@cache
def debian_root():
    """The first call on a machine builds it, which takes minutes."""
    builder = Path(__file__).with_name("build_debian_root.sh")
    return Path(subprocess.check_output([builder], text=True).strip())
