"""Who a portal account is, as far as the catalog needs to know."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, Group
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.module_loading import import_string

from slipway.model.diagnostics import Refused
from slipway.surroundings import Surroundings

# The catalog may not import the portal's user model. django-stubs resolves this name to it.
if TYPE_CHECKING:
    from django.contrib.auth.models import _User

    Account: TypeAlias = _User
else:
    from django.contrib.auth.models import AbstractUser as Account

_GROUPS = "_portal_groups"  # the attribute of a user that caches them
_GROUP_NAMES = Group.objects.values_list("name", flat=True)


def signed_in(request: HttpRequest) -> Account:
    """The user of a request that only signed-in users may make."""
    if not request.user.is_authenticated:
        raise PermissionDenied
    return request.user


def surroundings_for(user: Account) -> Surroundings:
    provide: Callable[[Account], Surroundings] = import_string(settings.SLIPWAY_SURROUNDINGS)
    return provide(user)


def portal_groups(user: Account | AnonymousUser) -> frozenset[str]:
    """Read once for each user object, which lives as long as its request."""
    if not (user.is_authenticated and user.is_active):
        return frozenset()
    if not hasattr(user, _GROUPS):
        setattr(user, _GROUPS, stored_groups(user))
    return frozenset(getattr(user, _GROUPS))


def stored_groups(user: Account) -> frozenset[str]:
    """As the database has them now, also for a user who is switched off."""
    return frozenset(_GROUP_NAMES.filter(user=user.pk))


def forget_groups(user: Account) -> None:
    if hasattr(user, _GROUPS):
        delattr(user, _GROUPS)


def unix_groups(user: Account) -> frozenset[str]:
    try:
        return frozenset(surroundings_for(user).user.groups)
    except Refused:  # the account maps to no Unix user
        return frozenset()
