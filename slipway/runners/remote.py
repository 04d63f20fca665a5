"""The base of the runners that reach the user through another program: sudo or ssh."""

import json
from abc import abstractmethod
from importlib.resources import files
from typing import Any

from slipway.model.command import Command, CommandError, NoAnswer, Result
from slipway.runners.agent import ANSWER_PREFIX
from slipway.runners.base import Runner
from slipway.runners.this_user import ThisUser

# The agent and its request travel on stdin, so no value shows in a process list or in sudo's log.
_BOOTSTRAP = "import json,sys;exec(json.loads(sys.stdin.buffer.readline()))"
_STARTING_SECONDS = 12  # longer than ssh may take to connect


_AGENT = json.dumps(files("slipway.runners").joinpath("agent.py").read_text("utf-8"))


class Remote(Runner):
    python: str  # the python3 that the user can run there

    @abstractmethod
    def failure(self, result: Result) -> CommandError:
        """The error for a call that ended without the agent's answer."""

    def ask_agent(self, operation: str, arguments: dict[str, Any], seconds: float) -> Any:
        request = f"{_AGENT}\n{json.dumps([operation, arguments])}\n"
        command = self.wrap(Command((self.python, "-I", "-S", "-c", _BOOTSTRAP), request))
        result = ThisUser(self.user).run(command, seconds + _STARTING_SECONDS)
        _, found, answer = result.stdout.rpartition(f"\n{ANSWER_PREFIX}")
        if not found:
            raise self.failure(result)
        try:
            return json.loads(answer.partition("\n")[0])
        except ValueError:
            raise NoAnswer(f"The answer through {command.argv[0]} broke off.") from None


def self_contained(command: Command) -> tuple[str, ...]:
    """Arguments that also set the folder and environment, which sudo and ssh do not pass on."""
    argv = command.argv
    if command.environment:
        argv = ("env", "--", *(f"{name}={v}" for name, v in command.environment.items()), *argv)
    if command.folder:
        argv = ("/bin/sh", "-c", 'cd -- "$0" && exec "$@"', command.folder, *argv)
    return argv
