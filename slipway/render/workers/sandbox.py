"""The bubblewrap command: no network, none of the portal's files, and little room to write."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from slipway.model.limits import MB
from slipway.model.site import Site

SCRATCH_BYTES = 16 * MB
_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime")
_SCHEDULER_CLIENTS = ("qstat", "pbsnodes", "bqueues", "bhosts", "condor_q", "condor_status")
_PAGE_BYTES = 4096
WRITABLE = _SCRATCH, _APPS = "/tmp", "/run/slipway"


def confine(argv: Sequence[str], site: Site, mounts: Mapping[str, str]) -> list[str]:
    """`argv`, in a sandbox that also sees `mounts`: a source for each path inside."""
    # As process 1 the worker takes no signal from template code, and all else ends with it.
    command = [_bwrap(), "--unshare-all", "--unshare-user", "--as-pid-1"]
    command += ["--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    if _knows("--disable-userns"):
        command.append("--disable-userns")
    command += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    command += _writable(_SCRATCH, SCRATCH_BYTES)
    command += _writable(_APPS, site.limits.app_bytes + site.limits.app_files * _PAGE_BYTES)
    for folder in map(Path, _SYSTEM_FOLDERS):
        if folder.is_symlink():
            command += ["--symlink", str(folder.readlink()), str(folder)]
        else:
            command += ["--ro-bind-try", str(folder), str(folder)]
    outside_usr = {inside: path for inside, path in mounts.items() if not _is_system(inside)}
    for inside, path in ({path: path for path in _SYSTEM_SETTINGS} | outside_usr).items():
        command += ["--ro-bind-try", path, inside]
    # With no network these would wait for their server until the render's time is up.
    for client in {
        shutil.which(name, path="/usr/local/bin:/usr/bin") for name in _SCHEDULER_CLIENTS
    }:
        if client and _is_system(program := os.path.realpath(client)):
            command += ["--ro-bind", "/bin/false", program]
    return [*command, "--remount-ro", "/", "--chdir", "/tmp", "--", *argv]


def read_only_paths(site: Site) -> list[str]:
    return list(map(os.path.abspath, site.read_only_paths))


def why_unavailable() -> str | None:
    """Why bubblewrap cannot run on this machine, or None if it can."""
    if not shutil.which("bwrap"):
        return "bubblewrap (bwrap) is not installed"
    trial = subprocess.run(confine(["/bin/true"], Site(), {}), capture_output=True, text=True)
    if trial.returncode == 0:
        return None
    return f"bubblewrap cannot run here ({trial.stderr.strip()})"


def _bwrap() -> str:
    return shutil.which("bwrap") or "bwrap"


def _is_system(path: str) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in _SYSTEM_FOLDERS)


def _writable(folder: str, size: int) -> list[str]:
    return [*(["--size", str(size)] if _knows("--size") else []), "--tmpfs", folder]


def _knows(option: str) -> bool:
    return option in _options(_bwrap())


@cache
def _options(bwrap: str) -> frozenset[str]:
    """Enterprise distributions carry a bubblewrap from before some options."""
    usage = subprocess.run([bwrap, "--help"], capture_output=True, text=True)
    return frozenset(usage.stdout.split())
