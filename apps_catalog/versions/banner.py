"""The admins' message at the top of every page."""

from django.db import transaction
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from apps_catalog.access.people import Account
from apps_catalog.models import Banner
from apps_catalog.versions import audit


def context(request: HttpRequest) -> dict[str, object]:
    """A context processor. It is lazy, so a fragment without the banner pays no query."""
    return {"banner": SimpleLazyObject(Banner.objects.first)}


@transaction.atomic
def post(admin: Account, text: str, level: str = Banner.Level.INFO) -> None:
    """Blank text takes the banner down."""
    Banner.objects.all().delete()
    if text := text.strip():
        Banner.objects.create(text=text, level=Banner.Level(level))
    audit.record(admin, "post banner" if text else "remove banner", detail=text)
