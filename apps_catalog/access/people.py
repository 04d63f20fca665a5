"""Who a portal account is, as far as the catalog needs to know."""

from collections.abc import Callable
from typing import Any, TypeAlias

from django.conf import settings
from django.utils.module_loading import import_string

from slipway.model.diagnostics import Refused
from slipway.surroundings import Surroundings

# The portal defines the user model, and the catalog may not import the portal.
Account: TypeAlias = Any


def surroundings_for(user: Account) -> Surroundings:
    provide: Callable[[Account], Surroundings] = import_string(settings.SLIPWAY_SURROUNDINGS)
    return provide(user)


def portal_groups(user: Account) -> frozenset[str]:
    """Read once for each user object, which lives as long as its request."""
    if not user.is_active:
        return frozenset()
    if not hasattr(user, "_portal_groups"):
        user._portal_groups = stored_groups(user)
    return frozenset(user._portal_groups)


def stored_groups(user: Account) -> frozenset[str]:
    """As the database has them now, also for a user who is switched off."""
    return frozenset(user.groups.values_list("name", flat=True))


def forget_groups(user: Account) -> None:
    if hasattr(user, "_portal_groups"):
        del user._portal_groups


def unix_groups(user: Account) -> frozenset[str]:
    try:
        return frozenset(surroundings_for(user).user.groups)
    except Refused:  # the account maps to no Unix user
        return frozenset()
