"""A mail is stored with the change that it tells of, and a worker sends it, at most once."""

import hashlib
import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPSenderRefused

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.urls import reverse
from django.utils import timezone

from portal.accounts.models import Mail, MailKind, User

logger = logging.getLogger(__name__)

_RETRY_AFTER = timedelta(seconds=30)
_STALE_AFTER = {MailKind.ENDING: timedelta(minutes=10), MailKind.IDLE: timedelta(minutes=30)}
_USUALLY_STALE_AFTER = timedelta(days=1)
_REMEMBERED_FOR = timedelta(days=30)


def is_set_up() -> bool:
    return bool(settings.EMAIL_URL)


def post(
    users: Iterable[User], kind: MailKind, event: str, subject: str, text: str, path: str
) -> None:
    """Nobody gets a second mail of this kind for the same `event`. `path` is the page to open."""
    if not is_set_up():
        return
    origin = settings.SLIPWAY_ORIGIN
    body = (
        f"{text}\n\n{origin}{path}\n\n"
        f"Choose which mails you get at {origin}{reverse('accounts:mail')}\n"
    )
    same = {
        "event": hashlib.sha256(f"{kind} {event}".encode()).hexdigest(),
        "subject": " ".join(subject.split())[:200],
        "body": body,
        "stale_at": timezone.now() + _STALE_AFTER.get(kind, _USUALLY_STALE_AFTER),
    }
    readers = (x for x in users if x.is_active and x.mail_goes_to and kind not in x.muted_mail)
    Mail.objects.bulk_create([Mail(user=user, **same) for user in readers], ignore_conflicts=True)


def send_waiting() -> None:
    now = timezone.now()
    waiting = Mail.objects.filter(send_at__lte=now, stale_at__gt=now)
    if not waiting.exists():
        return
    Mail.objects.filter(stale_at__lt=now - _REMEMBERED_FOR).delete()
    server = get_connection()
    try:
        server.open()
    except OSError as error:
        logger.warning("The mail server cannot be reached: %s", error)
        waiting.update(send_at=now + _RETRY_AFTER)
        return
    try:
        for mail in waiting.select_related("user").order_by("pk"):
            if waiting.filter(pk=mail.pk).update(send_at=None):
                _send(mail, server)
    except OSError as error:  # the server may have taken it, so it is not sent again
        logger.warning("A mail may be lost: %s", error)
    finally:
        with suppress(OSError):
            server.close()


def _send(mail: Mail, server: BaseEmailBackend) -> None:
    headers = {"Auto-Submitted": "auto-generated"}
    to = [mail.user.mail_goes_to]
    try:
        EmailMessage(mail.subject, mail.body, to=to, headers=headers, connection=server).send()
    except (SMTPRecipientsRefused, SMTPSenderRefused, SMTPDataError, ValueError) as error:
        logger.warning("The mail to %s was refused: %s", mail.user, error)
        if _is_passing(error):
            Mail.objects.filter(pk=mail.pk).update(send_at=timezone.now() + _RETRY_AFTER)


def _is_passing(error: Exception) -> bool:
    if isinstance(error, SMTPRecipientsRefused):
        return all(code < 500 for code, _ in error.recipients.values())
    return isinstance(error, SMTPSenderRefused | SMTPDataError) and error.smtp_code < 500
