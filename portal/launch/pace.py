"""The limit on previews and on all else that renders a form, for the pages and the API alike."""

from time import time

from django.core.cache import caches

from apps_catalog.access.people import Account
from portal.core.site import current_site
from slipway.model.diagnostics import Refused

_COUNTER_SECONDS = 5
_MOST_UNREPORTED = 5


class TooFast(Refused):
    """The same request will do again in a second."""


def count_preview(user: Account) -> None:
    """Like the others here, it raises `TooFast` once the user is over the limit for this second."""
    _count(user, "previews")


def count_opening(user: Account) -> None:
    _count(user, "opened forms")


def count_tile(user: Account) -> None:
    _count(user, "tiles")


def count_launch(user: Account) -> None:
    """Before it is known to be refused, so with room for all that the limit on launches admits."""
    _count(user, "refused launches", spare=current_site().limits.launches_per_minute)


def _count(user: Account, kind: str, spare: int = 0) -> None:
    """Each kind by itself, so that neither tiles nor typing can hold up a click."""
    key, second = f"{kind.replace(' ', '-')}:{user.pk}", int(time())
    limits, count = current_site().limits, _one_more_here(key, second)
    # Typing seldom gets past these, which spares most previews a trip to Redis.
    unreported = min(limits.previews_per_second // 4, _MOST_UNREPORTED)
    if count > unreported and (count_everywhere := getattr(caches["default"], "count", None)):
        news = count if count == unreported + 1 else 1
        count = count_everywhere(f"{key}:{second}", _COUNTER_SECONDS, news) or count
    if count > limits.previews_per_second + spare:
        raise TooFast(limits.exceeded("previews_per_second", f"The number of {kind} a second"))


def _one_more_here(key: str, second: int) -> int:
    cache = caches["own"]
    if cache.add(f"{key}:{second}", 1, _COUNTER_SECONDS):
        # The in-memory cache keeps expired keys, which would crowd out waiting Plans.
        cache.delete_many([f"{key}:{second - age}" for age in (1, 2, 3)])
        return 1
    try:
        return cache.incr(f"{key}:{second}")
    except ValueError:  # the second is over, and a request of the next has just cleared it away
        return 1
