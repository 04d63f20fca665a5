"""The form builder: edits in an author's words, made to the text of the app's own files.

with editing(draft, revision) as app:
    app.form.add_field("gpu", {"widget": "check_box", "label": "Use a GPU"})
    app.connect(FieldConnection("gpu", "gpus", "1"))
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from apps_catalog.builder.app_text import AppText
from apps_catalog.builder.field_connection import SETTINGS, FieldConnection
from apps_catalog.builder.uses import FieldUse
from apps_catalog.builder.visibility import VisibilityRule
from apps_catalog.models import AppVersion
from apps_catalog.versions import drafts
from apps_catalog.versions.engine import files_of

__all__ = [
    "SETTINGS",
    "AppText",
    "FieldConnection",
    "FieldUse",
    "VisibilityRule",
    "editing",
    "reading",
]


def reading(version: AppVersion) -> AppText:
    return AppText(files_of(version))


@contextmanager
def editing(draft: AppVersion, revision: int) -> Iterator[AppText]:
    """Saves the text and the Field rows as one step of undo, or nothing if an edit is refused."""
    with transaction.atomic():
        drafts.claim(draft, revision)
        app = reading(draft)
        yield app
        drafts.change(draft, revision, app.changes())
