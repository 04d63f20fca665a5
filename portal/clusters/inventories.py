"""The stored inventory of a cluster, as one user may see it. This runs at every keystroke."""

import time
from contextlib import suppress
from dataclasses import replace
from threading import Lock

import msgspec
from cachetools import TTLCache, cached
from django.core.cache import cache
from redis import RedisError

from portal.accounts.models import User
from portal.clusters import tasks
from portal.clusters.models import StoredAccounts, StoredInventory
from portal.core.site import current_site
from portal.core.task_queue import send
from slipway.model.inventory import Inventory

_TRUSTED_SECONDS = 5  # between looks at the database
_DECODED_SECONDS = 120  # a large inventory takes longer to decode than a preview does to make

_Accounts = dict[str, list[str]] | None


def inventory_for(user: User, cluster_id: str) -> Inventory | None:
    """None where there is none yet, or not for them."""
    cluster, account = current_site().clusters.get(cluster_id), user.unix_user
    if cluster is None or not cluster.admits(account):
        return None
    taken_at, accounts = _latest(user, cluster_id)
    if taken_at is None or (whole := _decoded(cluster_id, taken_at)) is None:
        return None
    barred = frozenset(
        queue.name
        for queue in whole.queues
        if queue.groups is not None and account.uid and set(queue.groups).isdisjoint(account.groups)
    )
    return _narrow(whole, barred, accounts)


def whole_inventory(cluster_id: str) -> Inventory | None:
    stored = StoredInventory.objects.filter(cluster=cluster_id).first()
    try:
        return msgspec.json.decode(stored.content, type=Inventory) if stored else None
    except msgspec.DecodeError:  # none yet, or another version's; the next refresh replaces it
        return None


@cached(TTLCache(64, _DECODED_SECONDS), lock=Lock())
def _decoded(cluster_id: str, taken_at: float) -> Inventory | None:
    """`taken_at` is only the cache's key, so that each refresh is decoded anew."""
    return whole_inventory(cluster_id)


def _latest(user: User, cluster_id: str) -> tuple[float | None, _Accounts]:
    key = f"inventory:{user.pk}:{cluster_id.encode().hex()}"
    latest: tuple[float | None, _Accounts] | None = None
    with suppress(RedisError):
        latest = cache.get(key)
    if latest:
        return latest
    stored = StoredInventory.objects.filter(cluster=cluster_id)
    taken_at = stored.values_list("taken_at", flat=True).first()
    own = StoredAccounts.objects.filter(user=user, cluster=cluster_id).first()
    latest = (taken_at, own.accounts if own else None)
    with suppress(RedisError):
        cache.set(key, latest, _TRUSTED_SECONDS)
        # Only those who are using the portal have their accounts refreshed.
        if taken_at and (own is None or own.due_at <= time.time()):
            send(tasks.refresh_accounts, cluster_id, str(user.pk))
    return latest


def _narrow(whole: Inventory, barred: frozenset[str], accounts: _Accounts) -> Inventory:
    own = None if accounts is None else {name: tuple(qos) for name, qos in accounts.items()}
    if not barred:  # the node groups stay the same object, by which HTCondor's matches are cached
        return replace(whole, accounts=own)
    groups = tuple(
        replace(group, queues=tuple(name for name in group.queues if name not in barred))
        if group.queues
        else group
        for group in whole.node_groups
        if not group.queues or not barred.issuperset(group.queues)
    )
    return replace(
        whole,
        queues=tuple(queue for queue in whole.queues if queue.name not in barred),
        node_groups=groups,
        accounts=own,
    )
