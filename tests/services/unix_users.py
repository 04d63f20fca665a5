"""Real Unix accounts: two researchers, and one for a portal that may sudo to them."""

import os
import shlex
import stat
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from slipway.user import User
from tests.services.portal import SLIPWAY, Portal

_CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class UnixUsers:
    portal: User
    first: User
    second: User


def _administer(program, *arguments):
    subprocess.run([f"/usr/sbin/{program}", *map(str, arguments)], check=True, capture_output=True)


@pytest.fixture(scope="session")
def unix_users():
    """The sudoers rule is the one that we ship, with this run's names in it."""
    prefix = f"sw{os.getpid()}"
    with ExitStack() as undo:
        homes = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="homes-")))
        homes.chmod(0o755)
        _administer("groupadd", prefix)
        undo.callback(_administer, "groupdel", prefix)

        def add(role, *options):
            name = f"{prefix}-{role}"
            home = ("--create-home", "--home-dir", homes / name)
            _administer("useradd", *home, "--shell", "/bin/bash", "--password", "*", *options, name)
            undo.callback(_administer, "userdel", "--force", name)
            (homes / name).chmod(0o700)
            return User.named(name)

        users = UnixUsers(add("portal"), add("first", "-G", prefix), add("second", "-G", prefix))
        rule = homes / "sudoers"
        shipped = (_CHECKOUT / "deploy/sudoers").read_text()
        rule.write_text(shipped.replace("slipway", users.portal.name).replace("hpc-users", prefix))
        _administer("visudo", "--check", "--file", rule)
        installed = Path("/etc/sudoers.d", prefix)
        undo.callback(installed.unlink, missing_ok=True)
        subprocess.run(["install", "--mode", "440", rule, installed], check=True)
        yield users


def as_account(name, *argv):
    """Runs `argv` as this account, also where Python or the checkout lies in a private folder.

    Only that process sees the difference: in a mount namespace of its own, such a folder is
    covered with an empty one, and the needed parts alone are put back.
    """
    needed = sorted({Path(sys.base_prefix), Path(sys.prefix), _CHECKOUT})
    hidden = {path: closed for path in needed if (closed := _closed_ancestor(path))}
    steps = [f"exec {fd}<{shlex.quote(str(path))}" for fd, path in enumerate(hidden, 3)]
    for closed in sorted(set(hidden.values())):
        steps.append(shlex.join(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", str(closed)]))
    for fd, path in enumerate(hidden, 3):
        bind = ["mount", "--no-canonicalize", "--bind", f"/proc/self/fd/{fd}", str(path)]
        steps += [shlex.join(["mkdir", "-p", str(path)]), shlex.join(bind), f"exec {fd}<&-"]
    script = " && ".join([*steps, 'exec "$@"'])
    become = ["setpriv", "--reuid", name, "--regid", name, "--init-groups"]
    return ["unshare", "--mount", "sh", "-c", script, "sh", *become, *map(str, argv)]


def _closed_ancestor(path):
    closed = (each for each in reversed(path.parents) if not each.stat().st_mode & stat.S_IXOTH)
    return next(closed, None)


class SitePortal(Portal):
    """A portal for many users, under an account of its own. `user` names that account."""

    def _spawn(self, *arguments, **options):
        command = as_account(self._user, *SLIPWAY, *arguments)
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, **options)

    def api(self, method, route, user=None, headers=None, **options):
        behind_tls = {"X-Forwarded-Proto": "https", **(headers or {})}
        return super().api(method, route, user, behind_tls, **options)
