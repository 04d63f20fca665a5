"""Tells the admins of a draft that waits for them, and its author of their answer."""

from django.urls import reverse

from apps_catalog.models import AppVersion
from portal.accounts.last_admin import admins
from portal.accounts.mail import outbox
from portal.accounts.models import MailKind, User


def tell(draft: AppVersion, user: User, step: str, **_: object) -> None:
    """`user` took the step, so needs no mail."""
    app, readers = draft.app, User.objects.filter(pk=draft.author_id or 0)
    path = reverse("studio:review", args=[draft.pk])
    if step == "asked":
        readers, news = admins(), f"{user} asks for a review of {app.name}"
    elif step == "published":
        news = f"{user} published your draft of {app.name}"
        path = reverse("studio:history", args=[app.slug])
    else:
        news = f"{user} sent your draft of {app.name} back"
    event = f"{draft.pk} {draft.revision} {step}"
    outbox.post(readers.exclude(pk=user.pk), MailKind.REVIEWS, event, news, f"{news}.", path)
