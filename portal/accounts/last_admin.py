"""No change on a page leaves the portal without an admin."""

from collections.abc import Iterable

from django.conf import settings
from django.db.models import Q, QuerySet

from apps_catalog.access.people import Account
from apps_catalog.access.refusals import refusal
from apps_catalog.access.roles import ADMINS
from portal.accounts import unix
from portal.accounts.models import User


def admins() -> QuerySet[User]:
    members = User.objects.filter(groups__name=ADMINS)
    return User.objects.filter(Q(is_superuser=True) | Q(pk__in=members), is_active=True)


def check_one_stays(leaving: Iterable[User], actor: Account | None) -> None:
    """Raises `Refused`. Call it in the transaction that takes the rights away."""
    # The lock makes two admins who remove each other take turns.
    list(admins().select_for_update().order_by("pk"))
    staying = admins().exclude(pk__in=[user.pk for user in leaving])
    if not any(user == actor or _can_sign_in(user) for user in staying):
        raise refusal(
            "This would leave the portal with no admin who can sign in, so nothing was changed.",
            "Make someone else an admin first.",
        )


def needs_password() -> bool:
    """Whether a password is the only way in, apart from links made on the command line."""
    return settings.SLIPWAY_SITE and not (
        settings.SLIPWAY_USER_HEADER or settings.SLIPWAY_OIDC_ISSUER
    )


def _can_sign_in(user: User) -> bool:
    try:
        unix.account_for(user.unix_name)
    except unix.AccountRefused:
        return False
    return user.has_usable_password() or not needs_password()
