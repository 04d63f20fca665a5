"""Programs with a known use of memory and CPU, for jobs to run."""

import sys
from shlex import quote


def python(code):
    return f"{sys.executable} -S -c {quote(code)}"


def holding(megabytes, then="time.sleep(600)"):
    return python(f"import os, time\nheld = b'x' * ({megabytes} << 20)\n{then}")


def burning(seconds, then=""):
    """It takes so much CPU time, however busy the machine is."""
    return python(f"import time\nwhile time.process_time() < {seconds}: pass\n{then}")
