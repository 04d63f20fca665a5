"""Running git."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from apps_catalog.access.refusals import refusal
from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits

# Git's whole message when the size limit ends its download helper. Other failures print more.
_STOPPED_AT_LIMIT = "fatal: fetch-pack: invalid index-pack output"
# Set for a git hook, which may be what runs Slipway. They win over `-C`.
_OF_ANOTHER_REPOSITORY = {
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_SHALLOW_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
}


def git(
    folder: Path,
    arguments: Sequence[str],
    limits: Limits,
    *,
    environment: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> bytes:
    """What git printed. It never asks a question, and writes no file past the source's limit."""
    command = ["prlimit", f"--fsize={limits.source_bytes}", "git", "-C", str(folder), *arguments]
    inherited = {key: os.environ[key] for key in os.environ.keys() - _OF_ANOTHER_REPOSITORY}
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,  # a file, so that the limit holds for it too
            stderr=subprocess.PIPE,
            env={**inherited, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **(environment or {})},
            umask=0o022,
            start_new_session=True,
        ) as process,
    ):
        try:
            _, complaint = process.communicate(stdin, timeout=limits.git_seconds)
        except subprocess.TimeoutExpired:
            raise Refused(limits.exceeded("git_seconds", "The time that git took")) from None
        finally:
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # with the helpers that it started
        if process.returncode == 0:
            output.seek(0)
            return output.read()
    said = complaint.decode(errors="replace").strip()[-500:]
    if process.returncode == -signal.SIGXFSZ or said == _STOPPED_AT_LIMIT:
        raise Refused(limits.exceeded("source_bytes", "The size of the repository"))
    raise refusal(f"git failed: {said}")
