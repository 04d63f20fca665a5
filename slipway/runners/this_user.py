"""The runner that acts as whoever started Slipway."""

from dataclasses import replace
from typing import Any

from slipway.model.command import Command
from slipway.runners import agent
from slipway.runners.base import Runner
from slipway.runners.inherited_environment import inherited_environment
from slipway.user import User


class ThisUser(Runner):
    def __init__(self, user: User | None = None) -> None:
        self.user = user or User.current()

    def wrap(self, command: Command) -> Command:
        return replace(command, environment={**inherited_environment(), **command.environment})

    def ask_agent(self, operation: str, arguments: dict[str, Any], seconds: float) -> Any:
        return agent.answer(operation, arguments, inherited_environment())
