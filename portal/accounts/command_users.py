"""The users that commands act for."""

from django.conf import settings
from django.contrib.auth.hashers import make_password

import slipway.user
from apps_catalog.versions import audit
from portal.accounts import last_admin
from portal.accounts.models import User
from portal.core.errors import CannotRun


def owner() -> User:
    """Whoever runs this portal for themselves: its admin, who needs no password."""
    name = slipway.user.User.current().name
    rights = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    user = User.objects.get_or_create(username=name, defaults=rights)[0]
    if not last_admin.admins().exists():
        user.is_active = user.is_superuser = True
        user.save(update_fields=["is_active", "is_superuser"])
        audit.record(None, "changed a user", user, "Made an admin, since the portal had none.")
    return user


def named(name: str | None) -> User:
    """The user that `--user` names; without it, whoever runs the command."""
    own_name = slipway.user.User.current().name
    if name in (None, own_name) and not settings.SLIPWAY_SITE:
        user = owner()
    elif name is None:
        raise CannotRun("At a site, say whom this is for with --user.")
    elif found := User.objects.filter(username=name).first():
        user = found
    else:
        raise CannotRun(f"There is no user named {name!r}. Make one with `slipway add-user`.")
    if not user.is_active:
        raise CannotRun(
            f"The user {user} is switched off. `slipway add-user {user} --update` switches it on."
        )
    return user
