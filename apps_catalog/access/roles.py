"""Researchers launch apps, authors also build them, and admins also manage the catalog."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, TypeVar, cast

from django.contrib.auth.models import AnonymousUser, Group
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from apps_catalog.access.people import Account, forget_groups, portal_groups

Role = Literal["researcher", "author", "admin"]
AUTHORS = "authors"
ADMINS = "admins"
_GROUPS = {"author": AUTHORS, "admin": ADMINS}
ROLE_GROUPS = (AUTHORS, ADMINS)
_View = TypeVar("_View", bound=Callable[..., HttpResponseBase])


def is_admin(user: Account | AnonymousUser) -> bool:
    return bool(user.is_active and user.is_superuser) or ADMINS in portal_groups(user)


def is_author(user: Account | AnonymousUser) -> bool:
    return is_admin(user) or AUTHORS in portal_groups(user)


def role_of(user: Account) -> Role:
    if is_admin(user):
        return "admin"
    return "author" if is_author(user) else "researcher"


def set_role(user: Account, role: Role) -> None:
    user.groups.remove(*Group.objects.filter(name__in=ROLE_GROUPS))
    if role in _GROUPS:
        user.groups.add(Group.objects.get_or_create(name=_GROUPS[role])[0])
    forget_groups(user)


def author_required(view: _View) -> _View:
    return _guarded(view, is_author, "This page is for app authors.")


def admin_required(view: _View) -> _View:
    return _guarded(view, is_admin, "This page is for admins.")


def _guarded(view: _View, admits: Callable[[Account | AnonymousUser], bool], refusal: str) -> _View:
    @wraps(view)
    def guard(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not admits(request.user):
            raise PermissionDenied(refusal)
        return view(request, *args, **kwargs)

    return cast(_View, guard)
