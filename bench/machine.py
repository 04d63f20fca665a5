"""What the figures were measured on."""

import os
import platform
import re
import subprocess
from pathlib import Path

import psutil


def description() -> str:
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    ruby = subprocess.check_output(["ruby", "-e", "print RUBY_VERSION"], text=True)
    return (
        f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, "
        f"Python {platform.python_version()}, Ruby {ruby}. "
        f"Load over the last five minutes, this run included: {os.getloadavg()[1]:.1f}."
    )
