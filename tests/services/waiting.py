"""Tests wait for a condition, never for a length of time."""

import time


def wait_for(condition, what="the condition", seconds=90):
    """The first true value that `condition` gives. `what` may be a function, for a late message."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up on {what() if callable(what) else what}"
        time.sleep(0.05)
    return value
