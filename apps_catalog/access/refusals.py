"""Why the catalog will not do something. Both kinds are the engine's `Refused`."""

from slipway.model.diagnostics import Diagnostic, Refused


def refusal(
    message: str, fix: str | None = None, file: str | None = None, line: int | None = None
) -> Refused:
    return Refused(Diagnostic("refused", "error", message, fix, file, line))


class Conflict(Refused):
    """Going on would overwrite a change that the user has not seen."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(Diagnostic("conflict", "error", message, fix))
