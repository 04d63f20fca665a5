import subprocess
import sys

import pytest

from portal.cli import main


@pytest.fixture
def unstarted(start_portal):
    return start_portal(started=False)


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["frobnicate"],
        ["preview"],
        ["serve", "--port", "http"],
        ["token", "--clusters", "/none"],
    ],
)
def test_a_wrong_call_exits_with_2(words, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 2
    assert "usage: slipway" in capsys.readouterr().err


def test_preview_imports_neither_django_nor_celery():
    script = """
import sys
from portal.cli import main
main(["preview", "apps_catalog/transfer/starter_apps/gpu-check", "--json"])
sys.exit(" ".join({"django", "celery"} & sys.modules.keys()) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert '"argv"' in done.stdout


def test_help_leaves_no_data_folder_behind(unstarted):
    assert "--user" in unstarted.slipway("token", "--help")
    assert not unstarted.data.exists()


def test_token_sets_up_an_empty_folder_and_prints_only_the_token(unstarted):
    assert len(unstarted.slipway("token").split()) == 1
    assert not list(unstarted.data.glob("*-wal"))  # the database file alone holds it
    assert "add-user" in unstarted.slipway("token", "--user", "stranger", status=1)


def test_add_user_refuses_a_weak_password_and_a_taken_name(unstarted):
    assert "too short" in unstarted.slipway("add-user", "author", stdin="abc\n", status=1)
    unstarted.add_user("author", "author", password="seven green lanterns\r\n")
    assert "already exists" in unstarted.slipway("add-user", "author", "--no-password", status=1)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SLIPWAY_USER_HEADER", "X-Remote-User"),
        ("SLIPWAY_ORIGIN", "portal.example.edu"),
        ("SLIPWAY_MIN_UID", "many"),
    ],
)
def test_a_wrong_setting_is_named(unstarted, variable, value):
    unstarted.environment[variable] = value
    errors = unstarted.slipway("token", status=1)
    assert variable in errors
    assert "Traceback" not in errors
