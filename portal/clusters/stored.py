"""A cluster's whole inventory, decoded once for each reading."""

from threading import Lock

import msgspec
from cachetools import TTLCache, cached

from portal.clusters.models import StoredInventory
from slipway.model.inventory import Inventory

_DECODED_SECONDS = 120  # a large inventory takes longer to decode than a preview does to make


def last_read_at(cluster_id: str) -> float | None:
    stored = StoredInventory.objects.filter(cluster=cluster_id)
    return stored.values_list("taken_at", flat=True).first()


def latest_inventory(cluster_id: str) -> Inventory | None:
    taken_at = last_read_at(cluster_id)
    return None if taken_at is None else decoded(cluster_id, taken_at)


@cached(TTLCache(64, _DECODED_SECONDS), lock=Lock())
def decoded(cluster_id: str, taken_at: float) -> Inventory | None:
    """`taken_at` is only the cache's key, so that each refresh is decoded anew."""
    stored = StoredInventory.objects.filter(cluster=cluster_id).first()
    try:
        return msgspec.json.decode(stored.content, type=Inventory) if stored else None
    except msgspec.DecodeError:  # none yet, or another version's; the next refresh replaces it
        return None
