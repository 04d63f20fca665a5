"""Admins pause a cluster, say for maintenance. It then takes no launches."""

from contextlib import suppress

from django.core.cache import cache
from django.db import transaction
from redis import RedisError

from apps_catalog.versions import audit
from portal.accounts.models import User
from portal.sessions.models import Pause

_KEY = "pauses"
_CACHED_SECONDS = 5


def by_cluster() -> dict[str, str]:
    return dict(Pause.objects.values_list("cluster", "message"))


def message_for(cluster: str) -> str | None:
    """None unless the cluster is paused."""
    return by_cluster().get(cluster)


def for_previews() -> dict[str, str]:
    """From the cache, as each keystroke asks. A launch reads the database."""
    with suppress(RedisError):
        return cache.get_or_set(_KEY, by_cluster, _CACHED_SECONDS) or {}
    return by_cluster()


def pause(admin: User, cluster: str, message: str) -> None:
    with transaction.atomic():
        Pause.objects.update_or_create(cluster=cluster, defaults={"message": message})
        audit.record(admin, "pause cluster", cluster, message)
    _forget()


def resume(admin: User, cluster: str) -> None:
    with transaction.atomic():
        if Pause.objects.filter(cluster=cluster).delete()[0]:
            audit.record(admin, "resume cluster", cluster)
    _forget()


def _forget() -> None:
    with suppress(RedisError):
        cache.delete(_KEY)
