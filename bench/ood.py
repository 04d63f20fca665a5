"""Open OnDemand's own render, timed by a script that loads its code. Apps are others' code."""

import json
import subprocess
from pathlib import Path

from bench.run import LeftOut, Run

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/passwd", "/etc/group")


def ood_median(run: Run, app: Path, cluster: str, count: int) -> float | None:
    """Milliseconds, or None for an app that OOD cannot render without its site.

    The script is called as `ruby SCRIPT APP CLUSTERS CLUSTER {} --bench COUNT`, with OOD_SRC set,
    and prints a JSON object that holds `median_ms`.
    """
    ood, oracle = run.options.ood, run.options.oracle
    if not (ood and oracle):
        raise LeftOut("OOD's render, which needs --ood DIR and --oracle FILE")
    visible = map(str, (*_SYSTEM, ood, oracle, app, run.clusters))
    argv = [
        *("bwrap", "--unshare-all", "--clearenv", "--die-with-parent", "--dev", "/dev"),
        *(word for path in visible for word in ("--ro-bind-try", path, path)),
        *("--setenv", "OOD_SRC", str(ood), "--setenv", "HOME", "/tmp"),
        *("--setenv", "LANG", "C.UTF-8", "--setenv", "PATH", "/usr/bin"),
        *("ruby", str(oracle), str(app), str(run.clusters), cluster, "{}", "--bench", str(count)),
    ]
    done = subprocess.run(argv, capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise RuntimeError(f"{oracle.name} failed: {done.stderr[-2000:]}")
    median: float | None = json.loads(done.stdout).get("median_ms")
    return median
