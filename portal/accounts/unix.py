"""From a portal user to the Unix account that their jobs run as."""

import time
from functools import lru_cache

from django.conf import settings
from django.core.exceptions import PermissionDenied

from slipway.user import User

_NOBODY = 65534
_REMEMBER_SECONDS = 60  # a look-up may go to LDAP, which is too slow for every keystroke


class AccountRefused(PermissionDenied):
    """The text tells the user why, and what to do."""


def account_for(name: str) -> User:
    """At a site, the account of that name. One person's portal acts as whoever started it."""
    period = int(time.monotonic() // _REMEMBER_SECONDS)
    if not settings.SLIPWAY_SITE:
        return _look_up(None, period)
    try:
        account = _look_up(name, period)
    except (KeyError, ValueError):
        raise AccountRefused(
            f"There is no Unix account named “{name}”. Ask an admin to give you one."
        ) from None
    is_system = account.uid < max(settings.SLIPWAY_MIN_UID, 1) or account.uid == _NOBODY
    if is_system or account.uid == _look_up(None, period).uid:
        raise AccountRefused(
            f"“{name}” is a system account, and jobs never run as one. Sign in as yourself."
        )
    return account


@lru_cache(maxsize=4096)
def _look_up(name: str | None, period: int) -> User:
    return User.current() if name is None else User.named(name)
