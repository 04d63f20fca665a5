"""Removes sessions that have ended, with their folders: when asked, or when they are old."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from portal.accounts.unix import AccountRefused
from portal.sessions.access import TROUBLE, owner_runner
from portal.sessions.models import OPEN, Session
from slipway.command import CommandError

logger = logging.getLogger(__name__)


def remove(session: Session) -> None:
    """The row stays until it is old: its id must not launch again, and a late job must be known."""
    if session.is_live:
        raise CommandError("The session has not ended. Cancel it first.")
    _remove_folder(session)
    Session.objects.filter(pk=session.pk).update(
        removed=True, values={}, end_of_log="", stored_plan=session.plan.masked().dumps()
    )


def clean_up() -> None:
    if not (days := settings.SLIPWAY_KEEP_SESSIONS_DAYS):
        return
    old = Session.objects.exclude(OPEN).filter(ended_at__lt=timezone.now() - timedelta(days=days))
    for session in list(old.without_plans().select_related("user")):
        try:
            _remove_folder(session)
        except AccountRefused:
            pass  # nobody is left whose rights could remove the folder
        except TROUBLE as trouble:
            logger.warning("Not cleaned up: %s", trouble, extra={"session_id": str(session.pk)})
            continue
        session.delete()


def _remove_folder(session: Session) -> None:
    if session.claimed_at:
        owner_runner(session).remove(session.folder)
