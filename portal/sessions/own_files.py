"""Which files of a session's folder are Slipway's to delete. All others are the user's work."""

import hashlib
import re
from collections.abc import Mapping

from portal.sessions import passwords
from slipway.model import session_files
from slipway.model.app import AppFile
from slipway.plan import Plan
from slipway.plan.mask import Masking
from slipway.runners.agent import ANY_CONTENT, LINK

_VNC_PASSWORD_SETTING = re.compile(r'^vnc_passwd="(.+)"$', re.MULTILINE)
# The job script writes these whole under a name with a dot before it, and then renames them.
_RENAMED = (session_files.CONNECTION, session_files.STARTED, session_files.ENDED)
_OF_EVERY_JOB = (passwords.FILE, *_RENAMED, *(f".{name}" for name in _RENAMED))
_OF_A_DESKTOP = (".Xauthority", "vnc.log", "websockify.log")


def fingerprints(plan: Plan, app_files: Mapping[str, AppFile]) -> dict[str, str]:
    """By path, how each staged file is known again. A digest would let a password be guessed."""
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
    """With what the job script writes. The log is not among them: results may be only there."""
    written = [*_OF_EVERY_JOB, session_files.VNC_PASSWORD, f"{session_files.VNC_PASSWORD}.new"]
    if template == "vnc":
        written += _OF_A_DESKTOP
    return {**staged, **dict.fromkeys(written, ANY_CONTENT)}
