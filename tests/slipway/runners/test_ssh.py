import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.model.command import Command, CommandError, NoAnswer
from slipway.model.site import Site
from slipway.runners.ssh import Login, Ssh, SubmitHost, submit_host
from slipway.runners.sudo import Sudo
from slipway.user import User
from tests.services.ports import free_port

WORDS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("'\"\\$`!\n")
)
WHO = Command(("sh", "-c", 'echo "$(id -un) ${SSH_CONNECTION%% *}"'))


@settings(max_examples=50)
@given(st.lists(WORDS, max_size=5), WORDS)
def test_any_words_reach_the_far_shell_as_they_are(words, value):
    script = 'printf "%s\\0" "$WORD" "$@"'
    command = Command(("sh", "-c", script, "sh", *words), None, {"WORD": value}, "/")
    line = Login("host").command(User.current(), command).argv[-1]
    printed = subprocess.run(["bash", "-c", line], capture_output=True).stdout
    assert printed.decode().split("\0") == [value, *words, ""]


def test_a_users_commands_share_one_connection(unix_users, sshd, login):
    runner, before = Ssh(unix_users.second, login), sshd.sign_ins
    for _ in range(3):
        assert runner.run(WHO).stdout == f"{unix_users.second.name} 127.0.0.1\n"
    assert sshd.sign_ins - before <= 1


def test_an_unknown_host_key_is_refused_unless_checking_is_off(unix_users, sshd):
    login = Login(sshd.stranger, config=sshd.config)
    with pytest.raises(CommandError, match="known hosts") as raised:
        Ssh(unix_users.first, login).run(WHO)
    assert not isinstance(raised.value, NoAnswer)
    assert Ssh(unix_users.first, replace(login, strict_host_checking=False)).run(WHO).status == 0


def test_a_login_node_that_is_down_is_a_certain_failure(unix_users, tmp_path):
    (tmp_path / "config").write_text(f"HostName 127.0.0.1\nPort {free_port()}\n")
    with pytest.raises(CommandError, match=r"cannot sign in to down.*refused") as raised:
        Ssh(unix_users.first, Login("down", config=f"{tmp_path}/config")).run(WHO)
    assert not isinstance(raised.value, NoAnswer)


def test_a_command_that_is_cut_off_leaves_the_outcome_open(unix_users, login):
    with pytest.raises(NoAnswer, match="was lost"):
        Ssh(unix_users.first, login).run(Command(("sh", "-c", "kill -9 $PPID")))


def test_what_a_login_script_prints_is_no_part_of_the_answer(unix_users, login):
    bashrc = Path(unix_users.second.home, ".bashrc")
    bashrc.write_text("printf 'Welcome'; echo 'Quota low' >&2\n")
    answer = Ssh(unix_users.second, login).run(Command(("echo", "42")))
    assert (answer.stdout, answer.stderr) == ("42\n", "")


def test_a_submit_host_runs_the_commands_while_files_stay_here(unix_users, sshd):
    runner = SubmitHost(Sudo(unix_users.first), Login(sshd.host))
    assert runner.run(WHO).stdout == f"{unix_users.first.name} 127.0.0.1\n"
    before = sshd.sign_ins
    assert ".ssh" in [each.name for each in runner.list(unix_users.first.home)]
    assert sshd.sign_ins == before


def test_a_submit_host_is_reached_on_oods_port(unix_users, sshd, tmp_path):
    def signed_in(port):
        cluster = Cluster("c", {"job": {"submit_host": sshd.host}})
        login = submit_host(cluster, Site(environment={"OOD_SSH_PORT": str(port)}))
        return Ssh(unix_users.first, replace(login, config=f"{tmp_path}/config")).run(WHO)

    elsewhere = Path(sshd.config).read_text().replace(f"Port {sshd.port}", f"Port {free_port()}")
    (tmp_path / "config").write_text(elsewhere)
    assert signed_in(sshd.port).status == 0
    with pytest.raises(CommandError, match="correct OOD_SSH_PORT"):
        signed_in("twenty")
