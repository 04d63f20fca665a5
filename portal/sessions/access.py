"""The way to a session's cluster and folder, with its owner's rights."""

from portal.clusters.runners import CLUSTER_ERRORS, runner_for
from portal.core.site import current_site
from portal.sessions import payload
from portal.sessions.models import Session
from portal.sessions.payload import Secrets
from slipway.model import session_files
from slipway.model.cluster import Cluster
from slipway.model.command import CommandError
from slipway.plan.mask import mask
from slipway.runners.base import Runner
from slipway.schedulers.base import Scheduler
from slipway.schedulers.registry import scheduler_for

_END_OF_LOG_BYTES = 3000
_END_OF_LOG_LINES = 12


class ClusterGone(CommandError):
    """Its file was removed after the session was launched."""

    def __init__(self, name: str) -> None:
        super().__init__(f"The cluster {name} is no longer set up here. Ask an admin about it.")


def is_removed(name: str) -> bool:
    return name not in current_site().clusters


def cluster_named(name: str) -> Cluster:
    if cluster := current_site().cluster_of_sessions(name):
        return cluster
    raise ClusterGone(name)


def scheduler_of(session: Session) -> Scheduler:
    return scheduler_for(cluster_named(session.cluster))


def owner_runner(session: Session) -> Runner:
    return runner_for(session.user, current_site().cluster_of_sessions(session.cluster))


def secrets_of(session: Session) -> Secrets | None:
    """None if they cannot be read, as when the folder is gone or the portal's key has changed."""
    if not session.has_passwords:
        return Secrets()
    try:
        file = owner_runner(session).read(
            session.path(payload.PASSWORDS_FILE), payload.MAX_PASSWORDS_BYTES
        )
    except CLUSTER_ERRORS:
        return None
    return payload.open_secrets(session, file.content) if file else None


def _without_passwords(session: Session, text: str) -> str:
    """Masks a job's or a scheduler's output before it is stored. Empty if that is impossible."""
    secrets = secrets_of(session) if text else None
    return mask(text, secrets.spellings) if secrets else ""


def log_text(session: Session, limit: int) -> str:
    """The log's last bytes, masked. Empty if the log cannot be read."""
    try:
        tail = owner_runner(session).tail(
            session.path(session_files.LOG), limit, inside=session.folder
        )
    except CLUSTER_ERRORS:
        return ""
    text = tail.content.decode(errors="replace").replace("\0", "") if tail else ""
    if tail and session.has_passwords and not tail.is_whole:
        text = text.partition("\n")[2]  # the cut may have gone through a password
    return _without_passwords(session, text)


def end_of_log(session: Session) -> str:
    return "\n".join(log_text(session, _END_OF_LOG_BYTES).splitlines()[-_END_OF_LOG_LINES:])
