"""The app that an address names. Each keystroke asks, so the usual case is one narrow query."""

from operator import attrgetter

from django.db.models import F

from apps_catalog.access.people import Account
from apps_catalog.models import App

# What a form shows or a Plan needs. Django fetches any other column when it is first read.
_OF_THE_APP = "slug name description category subcategory icon notice restricted retired is_block"
_OF_THE_VERSION = (
    "app state number author digest sub_apps site_access published_by_admin holds_others_work"
)
_APPS = (
    App.objects.select_related("current")
    .only(*_OF_THE_APP.split(), *(f"current__{name}" for name in _OF_THE_VERSION.split()))
    .annotate(failed_digest=F("failed_trials__digest"))  # so a row for each failed trial
    .order_by()
)


def launchable_named(user: Account, slug: str) -> App | None:
    """As `App.objects.launchable_by`, whose query for all of the rules is slow to build."""
    rows = list(_APPS.filter(slug=slug))
    app = rows[0] if rows else None
    if not (app and app.current) or app.retired or app.is_block or not user.is_active:
        return None
    has_failed = app.current.digest in map(attrgetter("failed_digest"), rows)
    is_open_to_all = not (app.restricted or has_failed)
    return app if is_open_to_all or App.objects.launchable_by(user).contains(app) else None
