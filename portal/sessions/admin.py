"""Sessions in Django's admin. They are a record of what happened, so nothing is edited here."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

from portal.sessions.models import Session, SessionEvent

_COLUMNS = ("title", "user", "cluster", "job_id", "state", "created_at")


class _ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class _Events(_ReadOnly, admin.TabularInline):  # type: ignore[type-arg]
    model = SessionEvent


@admin.register(Session)
class SessionAdmin(_ReadOnly, admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = _COLUMNS
    list_filter = ["state", "cluster"]
    list_select_related = ["user"]
    search_fields = ["id", "user__username", "title", "job_id"]
    fields = [*_COLUMNS, "version", "reason", "hosts", "folder", "ended_at"]
    inlines = [_Events]

    def view_on_site(self, session: Session) -> str:
        return reverse("sessions:inspect", args=[session.pk])
