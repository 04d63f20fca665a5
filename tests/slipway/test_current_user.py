import os
import pwd

from slipway.model.site import Site
from slipway.user import User


def test_sessions_go_under_the_home_of_the_users_shell(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert (
        Site().session_folder(User.current(), "a") == f"{tmp_path}/.local/share/slipway/sessions/a"
    )


def test_a_home_that_cannot_be_written_gives_way_to_the_accounts(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "missing"))
    assert User.current().home == pwd.getpwuid(os.geteuid()).pw_dir
