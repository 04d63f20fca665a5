"""A launch's files and passwords, which the session's row does not hold.

1. The whole Plan waits in the database, encrypted, until a worker takes it.
2. The worker stages its files. From then on the passwords are only in the session's folder, in a
   file that the portal's key opens. They are needed to mask the log and to show the command.
3. When the session is removed, the staged files are deleted. All others are the user's work.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from django.db import connection
from msgspec import Raw

from portal.core import sealed
from portal.sessions.models import Session, State, WaitingPlan
from slipway.model import session_files
from slipway.model.app import AppFile
from slipway.model.command import Command
from slipway.model.limits import MB
from slipway.plan import Plan, StagedFile
from slipway.plan.mask import Masking
from slipway.runners.agent import ANY_CONTENT, LINK

PASSWORDS_FILE = ".form_passwords"
MAX_PASSWORDS_BYTES = 16 * MB
_VNC_PASSWORD_SETTING = re.compile(r'^vnc_passwd="(.+)"$', re.MULTILINE)
# The job script writes these whole under a name with a dot before it, and then renames them.
_RENAMED = (
    session_files.CONNECTION,
    session_files.STARTED,
    session_files.ENDED,
    session_files.USAGE,
)
_OF_EVERY_JOB = (PASSWORDS_FILE, *_RENAMED, *(f".{name}" for name in _RENAMED))
_OF_A_DESKTOP = (".Xauthority", "vnc.log", "websockify.log")


@dataclass(frozen=True, repr=False)
class Secrets:
    passwords: Mapping[str, str] = field(default_factory=dict)  # by field
    spellings: frozenset[str] = frozenset()  # what to mask
    command: Command | None = None  # as it was run


def keep(session: Session, plan: Plan) -> None:
    WaitingPlan.objects.create(session_id=session.pk, sealed=seal(plan))


def seal(plan: Plan) -> bytes:
    """Uses the stored shape, since the Plan may wait across an upgrade or in a backup."""
    return sealed.seal(f"waiting-plan:{plan.session_id}", Raw(plan.dumps()))


def take(session: Session) -> Plan | None:
    """Hands a claimed session's Plan over, once. None if the secret key does not open it."""
    waiting = WaitingPlan.objects.filter(pk=session.pk)
    stored = waiting.values_list("sealed", flat=True).first()
    waiting.delete()
    plain = sealed.opened(f"waiting-plan:{session.pk}", bytes(stored or b""), Raw)
    return None if plain is None else Plan.loads(bytes(plain))


def wipe_unclaimed() -> None:
    """Deletes the Plans that no worker will take: cancelled, given up, or restored."""
    spent = WaitingPlan.objects.exclude(session__state=State.SUBMITTING, session__attempted_at=None)
    if spent.exists():
        spent.delete()
        empty_write_ahead_log()


def empty_write_ahead_log() -> None:
    """SQLite's log keeps old pages until they are overwritten, in the folder that has the key.

    While a backup reads the database this gives up at once, since it would hold up all writers.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout=200")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout={int(usual)}")


def files_to_stage(
    plan: Plan, app_files: Mapping[str, AppFile], secrets: Secrets
) -> list[StagedFile]:
    files = [
        replace(file, content=app_files[file.source].content, source=None) if file.source else file
        for file in plan.files
    ]
    if secrets.passwords:
        content = sealed.seal(f"passwords:{plan.session_id}", secrets)
        files.append(StagedFile(PASSWORDS_FILE, 0o600, content))
    return files


def open_secrets(session: Session, content: bytes) -> Secrets | None:
    return sealed.opened(f"passwords:{session.pk}", content, Secrets)


def fingerprints(plan: Plan, app_files: Mapping[str, AppFile]) -> dict[str, str]:
    """How to recognize each staged file. One with a password gets no digest to guess it from."""
    masking, found = Masking(plan, app_files), {}
    for file in plan.files:
        if file.link is not None:
            found[file.path] = LINK + file.link
        elif masking.holds_password(file):
            found[file.path] = ANY_CONTENT
        else:
            content = app_files[file.source].content if file.source else file.content
            found[file.path] = hashlib.sha256(content or b"").hexdigest()
    for setting in _VNC_PASSWORD_SETTING.findall(plan.script or ""):
        path = re.sub(r"^(\./|\$\{?(PWD|session_folder)\}?/)", "", setting)
        path = path.removeprefix(f"{plan.folder}/")
        found |= dict.fromkeys((path, f"{path}.new"), ANY_CONTENT)
    return found


def deletable(staged: Mapping[str, str], template: str) -> dict[str, str]:
    """The staged files and those of the job script, but not the log, which may hold results."""
    written = [*_OF_EVERY_JOB, session_files.VNC_PASSWORD, f"{session_files.VNC_PASSWORD}.new"]
    if template == "vnc":
        written += _OF_A_DESKTOP
    return {**staged, **dict.fromkeys(written, ANY_CONTENT)}
