"""The limit on previews, for the pages and the API alike."""

from time import time

from django.core.cache import cache

from apps_catalog.people import Account
from portal.site import current_site
from slipway.diagnostics import Refused


class TooFast(Refused):
    """The same request will do again in a second."""


def count_preview(user: Account) -> None:
    """Raises `TooFast` once the user is over the limit for this second."""
    key, second = f"previews:{user.pk}", int(time())
    try:
        count = cache.incr(f"{key}:{second}")
    except ValueError:  # the first of this second
        count = 1 if cache.add(f"{key}:{second}", 1, 5) else cache.incr(f"{key}:{second}")
        # The in-memory cache keeps expired keys, which would crowd out waiting Plans.
        cache.delete_many([f"{key}:{second - age}" for age in (1, 2, 3)])
    limits = current_site().limits
    if count > limits.previews_per_second:
        raise TooFast(limits.exceeded("previews_per_second", "The number of previews a second"))
