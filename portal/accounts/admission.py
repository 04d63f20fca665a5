"""Whether a user may use the portal now, and in which groups, however they signed in."""

import re
from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.db import transaction

from apps_catalog.access import roles
from apps_catalog.access.people import stored_groups
from apps_catalog.versions import audit
from portal.accounts import unix
from portal.accounts.models import User
from portal.accounts.unix import AccountRefused

_USABLE_NAME = re.compile(r"\w[\w.@+-]{0,149}")
_LONGEST_GROUP = 150
_FROM_OUTSIDE = "As the sign-in or the Unix groups say."


def admit(user: User, claimed: Iterable[str] | None = None) -> None:
    """Raises `AccountRefused`. It runs for every request, and queries only if a group changed.

    `claimed` are the groups that a front proxy or an OIDC provider has just named.
    """
    if not user.is_active:
        raise AccountRefused(f"The account {user} is switched off. Ask an admin about it.")
    account = user.unix_user
    named = user.claimed_groups if claimed is None else _tidy(claimed)
    # One person's portal has one Unix account, whose groups say nothing of who is signed in.
    granted = _granted(named, account.groups if settings.SLIPWAY_SITE else ())
    if (named, granted) == (user.claimed_groups, user.granted_groups):
        return
    with transaction.atomic():
        before = stored_groups(user)
        lost = set(user.granted_groups) - set(granted)
        user.groups.remove(*Group.objects.filter(name__in=lost))
        for name in sorted(set(granted) - before):
            if Group.objects.get_or_create(name=name)[1]:
                audit.record(user, "made a group", name, _FROM_OUTSIDE)
        user.groups.add(*Group.objects.filter(name__in=granted))
        user.claimed_groups, user.granted_groups = named, granted
        user.save(update_fields=["claimed_groups", "granted_groups"])
        audit.record_groups(user, user, before, stored_groups(user), _FROM_OUTSIDE)


def _tidy(groups: Iterable[str]) -> list[str]:
    names = {name.strip() for name in groups}
    return sorted(name for name in names if name.isprintable() and 0 < len(name) <= _LONGEST_GROUP)


def _granted(claimed: Iterable[str], unix_groups: Iterable[str]) -> list[str]:
    # A group from outside gives a role only through a setting, whatever it happens to be called.
    granted = set(claimed) - set(roles.ROLE_GROUPS)
    known = {*claimed, *unix_groups}
    if known.intersection(settings.SLIPWAY_ADMIN_GROUPS):
        granted.add(roles.ADMINS)
    if known.intersection(settings.SLIPWAY_AUTHOR_GROUPS):
        granted.add(roles.AUTHORS)
    return sorted(granted)


def username_for(outside_name: str) -> str:
    match = re.fullmatch(settings.SLIPWAY_USER_PATTERN, outside_name.strip())
    name = match and (match[1] if match.re.groups else match[0])
    if not (name and _USABLE_NAME.fullmatch(name)):
        raise AccountRefused(
            f"The name “{outside_name[:200]}” maps to no account here. "
            "Ask an admin to check SLIPWAY_USER_PATTERN."
        )
    return name


def vouched_user(name: str) -> User:
    """The user whom a front proxy or a provider has signed in, made on their first visit."""
    if user := User.objects.filter(username=name).first():
        # A local "admin" that runs jobs as someone else is not the outside world's "admin".
        if user.has_usable_password() and user.unix_name != name:
            raise AccountRefused(f"“{name}” is a local account. Sign in with its password.")
        return user
    if twin := User.twin_of(name):
        raise AccountRefused(
            f"“{name}” differs from the user “{twin}” only in letter case. "
            f"If that is you, sign in as “{twin}”. If not, ask an admin."
        )
    unix.account_for(name)
    defaults = {"password": make_password(None)}
    user, is_new = User.objects.get_or_create(username=name, defaults=defaults)
    if is_new:
        audit.record(user, "added a user", user, "At their first sign-in.")
    return user
