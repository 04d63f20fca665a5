import subprocess
from pathlib import Path

import pytest

from slipway.model.command import CommandError
from slipway.runners.sudo import Sudo
from slipway.user import User


def test_the_runner_refuses_root():
    with pytest.raises(CommandError, match="never acts as root"):
        Sudo(User.named("root"))


def test_the_shipped_rule_admits_the_group_and_nobody_else(unix_users):
    def admits(target):
        query = ["sudo", "--list", "--other-user", unix_users.portal.name, "-u", target, "id"]
        return subprocess.run(query, capture_output=True).returncode == 0

    assert admits(unix_users.first.name)
    assert not any(map(admits, ["root", "#0", "daemon"]))


def test_files_are_read_with_the_users_rights_alone(unix_users):
    private = Path(unix_users.second.home, "private")
    private.write_text("theirs")
    assert Sudo(unix_users.second).read(str(private)).content == b"theirs"
    with pytest.raises(CommandError, match="Permission denied"):
        Sudo(unix_users.first).read(str(private))


@pytest.mark.system
def test_a_refusal_by_sudo_names_the_user_and_the_cure():
    with pytest.raises(CommandError, match=r"cannot act as no-such-account.*sudoers"):
        Sudo(User("no-such-account", 61234, 61234, "/", ())).list("/")
