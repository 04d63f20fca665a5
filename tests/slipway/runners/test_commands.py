import subprocess
import sys

import pytest

from slipway.model.command import Command, CommandError, NoAnswer, Result

AWKWARD = ("two words", "it's", '"$HOME"', "`id`;*", "line\nbreak", "", "-n", "é\\")


def test_a_command_runs_as_the_runners_user(runner):
    assert runner.run(Command(("id", "-un"))).stdout == f"{runner.user.name}\n"


def test_arguments_input_environment_and_folder_arrive_unchanged(runner, folder):
    script = 'printf "%s|" "$@" "$WORD" "$PWD"; cat; echo oh >&2; exit 255'
    command = Command(("sh", "-c", script, "sh", *AWKWARD), "in\n", {"WORD": "a 'b'"}, str(folder))
    expected = "|".join([*AWKWARD, "a 'b'", str(folder), "in\n"])

    assert runner.run(command) == Result(255, expected, "oh\n")
    wrapped = runner.wrap(command)
    piped = subprocess.run(
        wrapped.argv,
        input=wrapped.stdin,
        env=wrapped.environment,
        cwd=wrapped.folder,
        capture_output=True,
        text=True,
    )
    assert piped.stdout == expected


def test_a_missing_program_is_named_and_certainly_did_nothing(runner):
    with pytest.raises(CommandError, match="/nowhere/sbatch was not found") as raised:
        runner.run(Command(("/nowhere/sbatch",)))
    assert not isinstance(raised.value, NoAnswer)


def test_a_command_that_hangs_is_given_up_as_unanswered(runner):
    with pytest.raises(NoAnswer, match="sleep gave no answer"):
        runner.run(Command(("sleep", "600")), timeout=0.1)


def test_commands_inherit_neither_secrets_nor_the_virtualenv(runner, monkeypatch):
    for name in ("SLIPWAY_SECRET_KEY", "DATABASE_URL", "SOME_TOKEN", "VIRTUAL_ENV", "PYTHONPATH"):
        monkeypatch.setenv(name, "do-not-pass")
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:/usr/bin:/bin")

    seen = runner.run(Command(("env",))).stdout

    assert "do-not-pass" not in seen
    assert f"{sys.prefix}/bin" not in seen
    assert "/usr/bin" in seen
