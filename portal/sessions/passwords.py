"""Once a job is staged, its form's passwords are kept only in the session's own folder.

The portal needs them later, to mask the log and to show the user their command and notes. The
file is encrypted, so neither a copy of the folder nor one of the portal's data gives them away.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from portal.core import sealed
from slipway.model.command import Command
from slipway.model.limits import MB
from slipway.plan import StagedFile

FILE = ".form_passwords"
MAX_BYTES = 16 * MB


@dataclass(frozen=True, repr=False)
class Secrets:
    passwords: Mapping[str, str] = field(default_factory=dict)  # by field
    spellings: frozenset[str] = frozenset()  # what to mask
    command: Command | None = None  # as it was run


def file_of(session_id: str, secrets: Secrets) -> StagedFile:
    return StagedFile(FILE, 0o600, sealed.seal(_purpose(session_id), secrets))


def opened(session_id: str, content: bytes) -> Secrets | None:
    return sealed.opened(_purpose(session_id), content, Secrets)


def _purpose(session_id: str) -> str:
    return f"passwords:{session_id}"
