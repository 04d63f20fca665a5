"""The two cold starts: `slipway`, and `erb` as authors try a template today."""

import subprocess
import sys
from pathlib import Path

from bench.catalog import APPS

FRESH_ERB = "a fresh `erb` with ActiveSupport"
_SLIPWAY = Path(sys.executable).with_name("slipway")


def fresh_erb() -> None:
    libraries = ["-r", "active_support", "-r", "active_support/core_ext"]
    values = ["cores=4", "memory=4000", "gpu=1", "gpus=1", "gpu_type=a100", "partition=batch"]
    template = APPS / "erb" / "submit.yml.erb"
    subprocess.run(
        ["erb", "-T", "-", *libraries, *values, template], check=True, capture_output=True
    )


def slipway(*arguments: str | Path, may_find_errors: bool = False) -> str:
    done = subprocess.run([_SLIPWAY, *arguments], capture_output=True, text=True, timeout=300)
    if not done.stdout or (done.returncode and not may_find_errors):
        raise RuntimeError(f"slipway {arguments[0]} failed: {done.stdout}{done.stderr}")
    return done.stdout
