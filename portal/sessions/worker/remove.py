"""Removes sessions that have ended, when asked or when they are old. A job's results stay."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.dispatch import Signal
from django.utils import timezone

from portal.accounts.unix import AccountRefused
from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions import payload
from portal.sessions.access import owner_runner
from portal.sessions.models import OPEN, Session, State
from slipway.model import session_files
from slipway.model.command import CommandError
from slipway.runners.base import FolderUsage

logger = logging.getLogger(__name__)

deleting_files = Signal()  # with `session`: the last chance to read Slipway's own files


def remove_session(session: Session) -> FolderUsage | None:
    """What stays in its folder, if anything does.

    The row stays until it is old: its id must not launch again, and a late job must be known.
    """
    if session.is_live:
        raise CommandError("The session has not ended. Cancel it first.")
    left = None
    if session.claimed_at:
        _let_job_end(session)
        deleting_files.send(Session, session=session)
        _delete_own_files(session)
        left = owner_runner(session).usage(session.folder)
    # From here on, a file with a staged file's name is one that its user has put there.
    Session.objects.filter(pk=session.pk).update(
        removed=True, left_files=left is not None, values={}, staged={}, end_of_log=""
    )
    return left


def delete_folder(session: Session) -> None:
    """Only at the user's own wish, and after `remove_session`."""
    owner_runner(session).remove(session.folder)
    Session.objects.filter(pk=session.pk).update(left_files=False)


def clean_up() -> None:
    if not (days := settings.SLIPWAY_KEEP_SESSIONS_DAYS):
        return
    old = Session.objects.exclude(OPEN).filter(ended_at__lt=timezone.now() - timedelta(days=days))
    for session in list(old.without_plans().select_related("user")):
        try:
            if session.claimed_at:
                _delete_own_files(session)
        except AccountRefused:
            pass  # nobody is left whose rights could reach the folder
        except CLUSTER_ERRORS as trouble:
            logger.warning("Not cleaned up: %s", trouble, extra={"session_id": str(session.pk)})
            continue
        session.delete()


def _let_job_end(session: Session) -> None:
    """A cancelled job's clean.sh may still be saving work, with the help of staged files."""
    if session.state != State.CANCELLED:
        return
    runner, started = owner_runner(session), session.path(session_files.STARTED)
    markers = [started, session.path(session_files.ENDED)]
    while session.has_just_ended:
        if runner.read_many(markers, session_files.MARKER_BYTES).keys() != {started}:
            return
        time.sleep(0.25)


def _delete_own_files(session: Session) -> None:
    own = payload.deletable(session.staged, session.template)
    owner_runner(session).unstage(session.folder, own)
