"""Checks passwords, and gives the admin role every permission of Django's admin."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest

from apps_catalog.access.roles import is_admin
from portal.accounts.models import User


class Accounts(ModelBackend):
    def authenticate(self, request: HttpRequest | None, *args: Any, **credentials: Any) -> Any:
        if not settings.SLIPWAY_PASSWORDS:
            return None
        return super().authenticate(request, *args, **credentials)

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        return is_admin(user_obj)

    def has_module_perms(self, user_obj: Any, app_label: str) -> bool:
        return is_admin(user_obj)


def sign_in(request: HttpRequest, user: User) -> None:
    """For a user who has proved who they are without a password."""
    login(request, user, f"{__name__}.{Accounts.__name__}")
