import shutil
import tempfile
from pathlib import Path

import pytest

from slipway.runners.ssh import Login, Ssh
from slipway.runners.sudo import Sudo
from slipway.runners.this_user import ThisUser


@pytest.fixture(scope="module")
def login(sshd):
    with tempfile.TemporaryDirectory() as sockets:
        yield Login(sshd.host, config=sshd.config, sockets=sockets)


_AS_ANOTHER = [pytest.param(way, marks=pytest.mark.system) for way in ("sudo", "ssh")]


@pytest.fixture(scope="module", params=["this user", *_AS_ANOTHER])
def runner(request):
    if request.param == "this user":
        return ThisUser()
    user = request.getfixturevalue("unix_users").first
    return Sudo(user) if request.param == "sudo" else Ssh(user, request.getfixturevalue("login"))


@pytest.fixture
def folder(runner):
    """One that the runner's user owns."""
    with tempfile.TemporaryDirectory() as made:
        shutil.chown(made, runner.user.uid)
        yield Path(made)
