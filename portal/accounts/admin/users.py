from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms
from django.db import transaction
from django.http import HttpRequest

from apps_catalog.access import roles
from apps_catalog.access.people import signed_in, stored_groups
from apps_catalog.access.refusals import refusal
from apps_catalog.versions import audit
from portal.accounts import last_admin
from portal.accounts.models import User
from slipway.model.diagnostics import Refused


def _check_one_stays(form: Any, field: str | None, leaving: User, actor: User | None) -> None:
    try:
        last_admin.check_one_stays([leaving], actor)
    except Refused as refused:
        form.add_error(field, str(refused))


class _UserForm(forms.UserChangeForm):  # type: ignore[type-arg]
    actor: User

    def clean(self) -> None:
        super().clean()
        if not self.errors and roles.is_admin(self.instance) and not self._stays_admin():
            _check_one_stays(self, None, self.instance, self.actor)

    def _stays_admin(self) -> bool:
        said = self.cleaned_data
        has_role = said["is_superuser"] or said["groups"].filter(name=roles.ADMINS).exists()
        # Without a password, a front proxy or a provider finds the user by these.
        is_renamed = "username" in self.changed_data or (
            "oidc_subject" in self.changed_data and said["oidc_subject"]
        )
        is_lost = settings.SLIPWAY_SITE and is_renamed and not self.instance.has_usable_password()
        return bool(said["is_active"] and has_role and not is_lost)


class _PasswordForm(forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def clean(self) -> Any:
        said: Any = super().clean()
        user: Any = self.user
        if not said["set_usable_password"] and last_admin.needs_password() and roles.is_admin(user):
            _check_one_stays(self, "usable_password", user, None)
        return said


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    form = _UserForm
    change_password_form = _PasswordForm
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

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)  # a new class for each request
        form.actor = request.user
        return form

    def save_related(self, request: HttpRequest, form: Any, *args: Any) -> None:
        user, before = form.instance, stored_groups(form.instance)
        super().save_related(request, form, *args)
        audit.record_groups(signed_in(request), user, before, stored_groups(user))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        with transaction.atomic():
            last_admin.check_one_stays(objs, signed_in(request))
        # Django would blame the admin's permissions.
        if held := [user for user in objs if user.launches.exists()]:
            raise refusal(
                f"Nobody was deleted, since the portal keeps sessions of {audit.names(held)}.",
                "Untick Active on the user's page, which stops their sign-ins and API tokens.",
            )
        return super().get_deleted_objects(objs, request)

    def construct_change_message(self, request: HttpRequest, form: Any, *args: Any) -> Any:
        if not isinstance(form, _UserForm):
            return super().construct_change_message(request, form, *args)
        return " ".join(
            f"{form[name].label}: {form.initial[name]!r} → {getattr(form.instance, name)!r}."
            for name in form.changed_data
            if name != "groups"
        )

    # Whoever sets a password or a Unix account can act as that user, so it is never silent.
    def log_addition(self, request: HttpRequest, obj: User, message: Any) -> Any:
        audit.record(signed_in(request), "added a user", obj, f"Unix account: {obj.unix_name}")
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: User, message: Any) -> Any:
        entry = super().log_change(request, obj, message)
        if message:
            audit.record(signed_in(request), "changed a user", obj, entry.get_change_message())
        return entry

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for user in queryset:
            for token in user.api_tokens.all():
                audit.record(
                    signed_in(request), "revoked an API token", token, f"A token of {user}."
                )
            held = {"Groups": stored_groups(user), "Owned": user.apps.all()}
            detail = (f"{what}: {audit.names(each) or 'none'}." for what, each in held.items())
            audit.record(signed_in(request), "deleted a user", user, " ".join(detail))
        return super().log_deletions(request, queryset)
