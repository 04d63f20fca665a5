from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from apps_catalog.access.people import signed_in
from apps_catalog.versions import audit
from portal.accounts.models import ApiToken


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Admins can revoke anyone's token, but make none."""

    list_display = readonly_fields = ("name", "user", "created", "last_used", "expires")
    search_fields = ["name", "user__username"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for token in queryset:
            audit.record(
                signed_in(request), "revoked an API token", token, f"A token of {token.user}."
            )
        return super().log_deletions(request, queryset)
