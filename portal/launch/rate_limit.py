"""The rate limit on previews and on all else that renders a form, for the pages and the API."""

from time import time
from typing import Literal

from django.core.cache import cache
from redis import RedisError

from apps_catalog.access.people import Account
from portal.core.site import current_site
from slipway.model.diagnostics import Refused

_Kind = Literal["previews", "opened forms", "tiles", "refused launches", "suggestions", "sizes"]
_COUNTER_SECONDS = 5
_PREVIEWS_PER_SEARCH = 10


class TooFast(Refused):
    """The user is over the limit for this second."""


def count(user: Account, kind: _Kind) -> None:
    """Raises `TooFast`. Each kind has its own counter, so that typing cannot hold up a launch."""
    limits = current_site().limits
    allowed = limits.previews_per_second
    if kind == "refused launches":  # all launches are counted, since any may yet be refused
        allowed += limits.launches_per_minute
    elif kind in ("suggestions", "sizes"):  # a search makes many Plans
        allowed = max(1, allowed // _PREVIEWS_PER_SEARCH)
    # Keys repeat, since an in-memory cache keeps expired ones, which would crowd Plans out.
    key = f"rate:{kind.replace(' ', '-')}:{user.pk}:{int(time()) % (2 * _COUNTER_SECONDS)}"
    try:
        so_far = 1 if cache.add(key, 1, _COUNTER_SECONDS) else cache.incr(key)
    except (RedisError, ValueError):  # Redis is away, or has just lost the counter
        return
    if so_far > allowed:
        raise TooFast(limits.exceeded("previews_per_second", f"The number of {kind} a second"))
