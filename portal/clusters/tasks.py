"""Each cluster is refreshed by a task of its own, so one that hangs delays no other."""

from celery import shared_task

from portal.accounts.models import User
from portal.clusters import answers, dry_run, refresh, stored
from portal.core.site import current_site
from portal.core.task_queue import send
from slipway.model.cluster import Cluster


@shared_task
def tick() -> None:
    for cluster_id in refresh.clusters_due():
        send(refresh_inventory, cluster_id)


@shared_task
def refresh_inventory(cluster_id: str) -> None:
    if cluster := current_site().clusters.get(cluster_id):
        refresh.refresh_inventory(cluster)


@shared_task
def refresh_accounts(cluster_id: str, user_id: str) -> None:
    if found := _find(cluster_id, user_id):
        refresh.refresh_accounts(*found)


@shared_task
def refresh_standing(cluster_id: str, user_id: str) -> None:
    if (found := _find(cluster_id, user_id)) and (inventory := stored.latest_inventory(cluster_id)):
        refresh.refresh_standing(*found, inventory)


@shared_task
def ask(cluster_id: str, user_id: str) -> None:
    if found := _find(cluster_id, user_id):
        dry_run.answer(*found)


@shared_task
def ask_for_template(user_id: str, key: str) -> None:
    if user := User.objects.filter(pk=user_id).first():
        answers.ask_what_is_left(user, key)


def _find(cluster_id: str, user_id: str) -> tuple[Cluster, User] | None:
    """Either may have gone since the message was sent."""
    cluster, user = current_site().clusters.get(cluster_id), User.objects.filter(pk=user_id).first()
    return (cluster, user) if cluster and user else None
