"""Django's sessions in the database, read with less work. None is cached, so signing out holds."""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone

from apps_catalog.access.lookup import row_with


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        row = row_with(self.model, "session_key", self.session_key)
        if row and row.expire_date > timezone.now():
            return self.decode(row.session_data)
        return super().load()
