from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.http import HttpRequest

from apps_catalog import audit, roles
from portal.accounts.models import ApiToken, User


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "unix_name", "role", "is_active", "last_login"]
    list_filter = ["is_active", "groups"]
    search_fields = ["username", "unix_name", "email"]
    readonly_fields = ["last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "password", "unix_name", "email", "oidc_subject"]}),
        (
            "Access",
            {
                "description": f"The groups “{roles.AUTHORS}” and “{roles.ADMINS}” give roles.",
                "fields": ["is_active", "is_superuser", "groups"],
            },
        ),
        ("Dates", {"fields": ["last_login", "date_joined"]}),
    ]
    add_fieldsets = [
        (None, {"fields": ["username", "unix_name", "usable_password", "password1", "password2"]})
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("groups")

    def role(self, user: User) -> str:
        names = {group.name for group in user.groups.all()}
        if user.is_superuser or roles.ADMINS in names:
            return "admin"
        return "author" if roles.AUTHORS in names else "researcher"

    # Whoever sets a password or a Unix account can act as that user, so it is never silent.
    def log_addition(self, request: HttpRequest, obj: User, message: Any) -> Any:
        audit.record(request.user, "added a user", obj, f"Unix account: {obj.unix_name}")
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: User, message: Any) -> Any:
        entry = super().log_change(request, obj, message)
        detail = f"{entry.get_change_message()} Unix account: {obj.unix_name}"
        audit.record(request.user, "changed a user", obj, detail)
        return entry


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Admins can revoke anyone's token, but make none."""

    list_display = readonly_fields = ("name", "user", "created", "last_used", "expires")
    search_fields = ["name", "user__username"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
