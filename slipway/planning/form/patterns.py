"""An app's regular expressions run in the portal's own process, so each has a time limit."""

_SECONDS = 0.05
_LONGEST_PATTERN = 1000


def search(pattern: str, text: str) -> bool | None:
    """None for a pattern that cannot be read, which browsers ignore too."""
    import regex

    # The library unrolls counted repeats, so large or nested counts would fill the memory.
    repeats = 1
    for count in regex.findall(r"\{([0-9]{1,18})", pattern[:_LONGEST_PATTERN]):
        repeats *= max(1, int(count))
    if len(pattern) > _LONGEST_PATTERN or repeats > 100_000:
        return None
    try:
        return bool(regex.search(pattern, text, timeout=_SECONDS))
    except TimeoutError:
        return False
    except (regex.error, RecursionError):
        return None
