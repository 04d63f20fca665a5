"""The error that any layer raises to stop a `slipway` command."""


class CannotRun(Exception):
    """The command stops with status 1. The text gives the cause, then the cure."""
