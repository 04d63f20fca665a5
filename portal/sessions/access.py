"""The way to a session's cluster and folder, with its owner's rights."""

from portal.accounts.unix import AccountRefused
from portal.runners import runner_for
from portal.sessions.models import Session
from portal.sessions.states import storable
from portal.site import current_site
from slipway.cluster import Cluster
from slipway.command import CommandError
from slipway.diagnostics import Refused
from slipway.jobscript import files
from slipway.runners.base import Runner
from slipway.schedulers.base import Scheduler
from slipway.schedulers.registry import scheduler_for

# What a user can be told as it is.
TROUBLE = (CommandError, Refused, AccountRefused)
_END_OF_LOG_BYTES = 3000
_END_OF_LOG_LINES = 12


class ClusterGone(CommandError):
    """Its file was removed after the session was launched."""


def cluster_named(name: str) -> Cluster:
    if cluster := current_site().clusters.get(name):
        return cluster
    raise ClusterGone(f"The cluster {name} is no longer set up here. Ask an admin about it.")


def scheduler_of(session: Session) -> Scheduler:
    return scheduler_for(cluster_named(session.cluster))


def owner_runner(session: Session) -> Runner:
    return runner_for(session.user, current_site().clusters.get(session.cluster))


def end_of_log(session: Session) -> str:
    """Empty where it cannot be read: that must not keep a session from ending."""
    try:
        tail = owner_runner(session).tail(
            session.path(files.LOG), _END_OF_LOG_BYTES, inside=session.folder
        )
    except TROUBLE:
        return ""
    lines = tail.content.decode(errors="replace").splitlines() if tail else []
    return storable("\n".join(lines[-_END_OF_LOG_LINES:]))
