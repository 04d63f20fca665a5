"""The runner that becomes the user on this machine, by sudo."""

from slipway.model.command import Command, CommandError, NoAnswer, Result
from slipway.runners.inherited_environment import inherited_environment
from slipway.runners.remote import Remote, self_contained
from slipway.user import User


class Sudo(Remote):
    def __init__(self, user: User, python: str = "python3") -> None:
        if user.uid == 0:
            raise CommandError("Slipway never acts as root. Use an ordinary account.")
        self.user = user
        self.python = python

    def wrap(self, command: Command) -> Command:
        argv = ("sudo", "-n", "-H", "-u", self.user.name, "--", *self_contained(command))
        return Command(argv, command.stdin, inherited_environment(), "/")

    def failure(self, result: Result) -> CommandError:
        # sudo refuses with status 1. So does Python end after an exception, but it had started.
        if result.status != 1 or "Traceback" in result.stderr:
            return NoAnswer(f"The command that ran as {self.user.name} was interrupted.")
        words = result.stderr.strip().partition("\n")[0]
        return CommandError(
            f"Slipway cannot act as {self.user.name}: {words}. "
            "Ask an admin to check the sudoers rule."
        )
