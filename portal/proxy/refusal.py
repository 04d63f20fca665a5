class Refusal(Exception):
    """The proxy will not or cannot connect. The text gives the user the cause, then the cure."""

    def __init__(self, text: str, status: int = 403) -> None:
        super().__init__(text)
        self.status = status
