"""The stored inventory of a cluster, as one user may see it. This runs at every keystroke."""

import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import msgspec
from django.core.cache import cache
from redis import RedisError

from portal.accounts.models import User
from portal.clusters import tasks
from portal.clusters.models import StoredAccounts, StoredInventory
from portal.core.site import current_site
from portal.core.task_queue import send
from slipway.model.inventory import Inventory

_TRUSTED_SECONDS = 5  # between looks at the database

_Accounts = dict[str, list[str]] | None


@dataclass(frozen=True)
class _Decoded:
    whole: Inventory
    answers_for: set[float] = field(default_factory=set)
    narrowed: dict[Hashable, Inventory] = field(default_factory=dict)


_decoded: dict[str, _Decoded] = {}


def inventory_for(user: User, cluster_id: str) -> Inventory | None:
    """The same object until the next refresh. None where there is none yet, or not for them."""
    cluster, account = current_site().clusters.get(cluster_id), user.unix_user
    if cluster is None or not cluster.admits(account):
        return None
    taken_at, accounts = _latest(user, cluster_id)
    if taken_at is None or (decoded := _decode(cluster_id, taken_at)) is None:
        return None
    barred = frozenset(
        queue.name
        for queue in decoded.whole.queues
        if queue.groups is not None and account.uid and set(queue.groups).isdisjoint(account.groups)
    )
    key = (barred, msgspec.json.encode(accounts))
    if key not in decoded.narrowed:
        decoded.narrowed[key] = _narrow(decoded.whole, barred, accounts)
    return decoded.narrowed[key]


def _latest(user: User, cluster_id: str) -> tuple[float | None, _Accounts]:
    key = f"inventory:{user.pk}:{cluster_id.encode().hex()}"
    latest: tuple[float | None, _Accounts] | None = None
    with suppress(RedisError):
        if latest := cache.get(key):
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


def _decode(cluster_id: str, taken_at: float) -> _Decoded | None:
    """`taken_at` may be a few seconds behind the stored inventory."""
    known = _decoded.get(cluster_id)
    if known and taken_at in known.answers_for:
        return known
    stored = StoredInventory.objects.filter(cluster=cluster_id).first()
    if stored is None:
        return None
    if known is None or known.whole.taken_at != stored.taken_at:
        try:
            known = _Decoded(msgspec.json.decode(stored.content, type=Inventory))
        except msgspec.DecodeError:  # of another version of Slipway: the next refresh replaces it
            return None
        _decoded[cluster_id] = known
    known.answers_for.update((taken_at, known.whole.taken_at))
    return known


def _narrow(whole: Inventory, barred: frozenset[str], accounts: _Accounts) -> Inventory:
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
        accounts=None if accounts is None else {name: tuple(qos) for name, qos in accounts.items()},
    )
