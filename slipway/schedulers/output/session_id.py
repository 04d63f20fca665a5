"""Finding a job's session in the path of its script, which an app cannot override."""

import re

from slipway.model.session_files import JOB_SCRIPT

_SCRIPT_PATH = re.compile(rf"/([^/]+)/{re.escape(JOB_SCRIPT)}(?!\S)")


def session_of(command: str) -> str | None:
    """`command` holds the script's path. Empty for another script, and None if it is blank."""
    if not command.strip():
        return None
    found = _SCRIPT_PATH.search(command)
    return found[1] if found else ""
