"""Real Unix accounts: two researchers, and one for a portal that may sudo to them."""

import fcntl
import grp
import os
import pwd
import re
import shlex
import stat
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from slipway.user import User

_CHECKOUT = Path(__file__).resolve().parents[2]
_RULES = Path("/etc/sudoers.d")


@dataclass(frozen=True)
class UnixUsers:
    portal: User
    first: User
    second: User


def _administer(program, *arguments):
    subprocess.run([f"/usr/sbin/{program}", *map(str, arguments)], check=True, capture_output=True)


@contextmanager
def _own_turn():
    """Accounts belong to the machine, and useradd gives up when it finds their files locked."""
    folder = os.open(_RULES, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def _write_rules(prefix, text):
    """In one step, since every sudo on the machine reads them. It skips a name with a dot."""
    draft = _RULES / f"{prefix}.new"
    draft.write_text(text)
    draft.chmod(0o440)
    _administer("visudo", "--check", "--file", draft)
    draft.replace(_RULES / prefix)


def _remove(prefix):
    for name in (prefix, f"{prefix}.new"):
        (_RULES / name).unlink(missing_ok=True)
    for account in pwd.getpwall():
        if account.pw_name.startswith(f"{prefix}-"):
            _administer("userdel", "--force", account.pw_name)
    _administer("groupdel", prefix)


def _remove_what_killed_runs_left():
    for group in grp.getgrall():
        run = re.fullmatch(r"swtest(\d+)", group.gr_name)
        if run and not psutil.pid_exists(int(run[1])):
            _remove(group.gr_name)


@pytest.fixture(scope="session")
def unix_users():
    """The sudoers rule is the one that we ship, with this run's names in it."""
    prefix = f"swtest{os.getpid()}"
    with ExitStack() as undo:
        homes = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="homes-")))
        homes.chmod(0o755)

        def add(role, *options):
            name = f"{prefix}-{role}"
            home = ("--create-home", "--home-dir", homes / name)
            _administer("useradd", *home, "--shell", "/bin/bash", "--password", "*", *options, name)
            (homes / name).chmod(0o700)
            return User.named(name)

        with _own_turn():
            _remove_what_killed_runs_left()
            _administer("groupadd", prefix)
            undo.callback(_own_turn()(_remove), prefix)
            member = ("-G", prefix)
            users = UnixUsers(add("portal"), add("first", *member), add("second", *member))
        shipped = (_CHECKOUT / "deploy/sudoers").read_text()
        rule = shipped.replace("slipway", users.portal.name).replace("hpc-users", prefix)
        _write_rules(prefix, rule)
        yield users


def allow_as_root(user, program):
    """The rule joins this run's own file, and so goes with it."""
    prefix = user.name.partition("-")[0]
    rule = f"{user.name} ALL=(root) NOPASSWD: {program}\n"
    _write_rules(prefix, (_RULES / prefix).read_text() + rule)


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
