"""Each cluster is refreshed by a task of its own, so one that hangs delays no other."""

from celery import shared_task

from portal.accounts.models import User
from portal.clusters import refreshing
from portal.sessions.tasks import send
from portal.site import current_site


@shared_task
def tick() -> None:
    for cluster_id in refreshing.clusters_due():
        send(refresh_inventory, cluster_id)


@shared_task
def refresh_inventory(cluster_id: str) -> None:
    if cluster := current_site().clusters.get(cluster_id):
        refreshing.refresh_inventory(cluster)


@shared_task
def refresh_accounts(cluster_id: str, user_id: str) -> None:
    cluster, user = current_site().clusters.get(cluster_id), User.objects.filter(pk=user_id).first()
    if cluster and user:
        refreshing.refresh_accounts(cluster, user)
