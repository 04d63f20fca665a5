"""Work that takes too long for a request."""

import threading

from celery import shared_task
from django.contrib.auth import get_user_model

from apps_catalog.models import AppVersion
from apps_catalog.studio import draft_checks

# The same threads submit jobs, which must not wait for authors' checks.
_MOST_AT_ONCE = 4
_running: set[tuple[str, str]] = set()
_lock = threading.Lock()


@shared_task
def try_draft(kind: draft_checks.Kind, draft_id: int, revision: int, user_id: str) -> None:
    """One of a kind for each user at a time. A draft that has moved on is left alone."""
    drafts = AppVersion.objects.filter(pk=draft_id, revision=revision).select_related(
        "app__current"
    )
    draft, user = drafts.first(), get_user_model().objects.filter(pk=user_id).first()
    if not (draft and user):
        return
    if not _take_turn((kind, user_id)):
        try_draft.apply_async((kind, draft_id, revision, user_id), countdown=1)
        return
    try:
        draft_checks.DraftCheck(kind, draft, user).run()
    finally:
        _running.discard((kind, user_id))


def _take_turn(work: tuple[str, str]) -> bool:
    with _lock:
        if work in _running or len(_running) >= _MOST_AT_ONCE:
            return False
        _running.add(work)
        return True
