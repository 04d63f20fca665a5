from typing import Any

from axes.admin import AccessAttemptAdmin
from axes.models import AccessAttempt
from django.contrib import admin
from django.http import HttpRequest

from apps_catalog.access.people import signed_in
from apps_catalog.versions import audit


@admin.register(AccessAttempt)
class LockoutAdmin(AccessAttemptAdmin):
    """Deleting the record of wrong passwords ends the lockout."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for attempt in queryset:
            detail = f"From {attempt.ip_address}."
            audit.record(signed_in(request), "cleared wrong passwords", attempt.username, detail)
        return super().log_deletions(request, queryset)
