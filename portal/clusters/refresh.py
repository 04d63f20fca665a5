"""Asking a scheduler what its cluster has, and storing the answer."""

import logging
import time
from collections.abc import Callable
from typing import Any

import msgspec
from django.conf import settings
from django.db.models import QuerySet

from portal.accounts.models import User
from portal.accounts.unix import AccountRefused
from portal.clusters.models import StoredAccounts, StoredInventory
from portal.clusters.runners import CLUSTER_ERRORS, poll_runner, runner_for
from portal.core.site import current_site
from portal.core.threads import thread_for
from slipway.model.cluster import Cluster
from slipway.schedulers.registry import scheduler_for

logger = logging.getLogger(__name__)

_CLAIM_SECONDS = 180  # longer than a refresh's commands can take; a dead worker's claim then ends
_RETRY_SECONDS = 30


def clusters_due() -> list[str]:
    fresh = StoredInventory.objects.filter(due_at__gt=time.time()).values_list("pk", flat=True)
    with_jobs = {name for name, cluster in current_site().clusters.items() if cluster.adapter}
    return sorted(with_jobs.difference(fresh))


def clusters_unread_for(user: User) -> list[str]:
    """Those that answer and admit the user, and have never been asked for their accounts."""
    asked = StoredAccounts.objects.filter(user=user).values("cluster")
    unread = StoredInventory.objects.exclude(taken_at=None).exclude(cluster__in=asked)
    try:
        usable = current_site().clusters_for(user.unix_user) if unread.exists() else {}
    except AccountRefused:
        return []
    return list(unread.filter(cluster__in=usable).values_list("pk", flat=True))


def refresh_inventory(cluster: Cluster) -> None:
    def read() -> dict[str, Any]:
        inventory = scheduler_for(cluster).inventory(poll_runner(cluster).run)
        return {"taken_at": inventory.taken_at, "content": msgspec.json.encode(inventory)}

    StoredInventory.objects.bulk_create(
        [StoredInventory(cluster=cluster.id)], ignore_conflicts=True
    )
    row = StoredInventory.objects.filter(cluster=cluster.id)
    _refresh(row, read, settings.SLIPWAY_INVENTORY_SECONDS, f"The inventory of {cluster.id}")


def refresh_accounts(cluster: Cluster, user: User) -> None:
    def read() -> dict[str, Any]:
        runner = runner_for(user, cluster)
        return {"accounts": scheduler_for(cluster).accounts(runner.run, runner.user.name)}

    row = StoredAccounts.objects.filter(cluster=cluster.id, user=user)
    row.get_or_create(cluster=cluster.id, user=user)
    with thread_for(refresh_accounts, cluster.id, threads=1) as may:
        if may:  # or else the user's next page asks again
            _refresh(row, read, settings.SLIPWAY_ACCOUNTS_SECONDS, f"The accounts of {user}")


def _refresh(
    row: QuerySet[Any], read: Callable[[], dict[str, Any]], seconds: float, what: str
) -> None:
    if not row.filter(due_at__lte=time.time()).update(due_at=time.time() + _CLAIM_SECONDS):
        return
    try:
        answer = {**read(), "failure": ""}
    except CLUSTER_ERRORS as error:
        if not row.filter(failure=str(error)).exists():
            logger.warning("%s could not be read: %s", what, error)
        answer, seconds = {"failure": str(error)}, min(seconds, _RETRY_SECONDS)
    row.update(**answer, due_at=time.time() + seconds)
