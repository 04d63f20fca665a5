"""What lets a browser through the proxy. All of it ends with the sign-in that it came from."""

import uuid
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY
from django.core.signing import BadSignature, Signer
from django.db import models
from django.utils import timezone


class Signed(models.Model):
    """Its secret is its id, signed: a copy of the database alone opens nothing."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    class Meta:
        abstract = True

    @classmethod
    def _signer(cls) -> Signer:
        return Signer(salt=cls._meta.label, sep=".")

    @property
    def secret(self) -> str:
        return self._signer().sign(self.id.hex)

    @classmethod
    def with_secret(cls, secret: str) -> models.QuerySet[Self]:
        try:
            return cls._default_manager.filter(id=cls._signer().unsign(secret))
        except BadSignature:
            return cls._default_manager.none()


class Visitor(Signed):
    """A signed-in browser. Its secret is the proxy's cookie."""

    sign_in = models.OneToOneField("sessions.Session", models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"A browser of {self.user}"

    @property
    def is_signed_in(self) -> bool:
        if not self.user.is_active or self.sign_in.expire_date <= timezone.now():
            return False
        stored: Any = self.sign_in.get_decoded().get(HASH_SESSION_KEY)
        return bool(stored == self.user.get_session_auth_hash())  # a new password changes it


class ViewLink(Signed):
    """Lets other signed-in users watch a desktop, until the owner deletes it."""

    session = models.OneToOneField("launches.Session", models.CASCADE, related_name="view_link")

    def __str__(self) -> str:
        return f"View-only link to {self.session}"


class Ticket(Signed):
    """Carries a visitor from a page of the portal to the proxy, once."""

    LIFETIME = timedelta(minutes=1)

    visitor = models.ForeignKey(Visitor, models.CASCADE, related_name="+")
    session = models.ForeignKey("launches.Session", models.CASCADE, related_name="+")
    link = models.ForeignKey(ViewLink, models.CASCADE, null=True, related_name="+")
    origin = models.TextField()  # of the page that it was given to; no other page can use it
    issued_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Ticket to {self.session}"

    @classmethod
    def redeem(cls, secret: str, origin: str) -> "Ticket | None":
        """Of two requests with one ticket, only the one that deletes it gets it."""
        fresh = cls.with_secret(secret).filter(
            origin=origin, issued_at__gte=timezone.now() - cls.LIFETIME
        )
        ticket = (
            fresh.select_related("visitor__user", "visitor__sign_in", "session__user")
            .defer("session__stored_plan")
            .first()
        )
        return ticket if ticket and fresh.delete()[0] and ticket.visitor.is_signed_in else None
