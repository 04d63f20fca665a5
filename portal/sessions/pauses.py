"""Admins pause a cluster, say for maintenance. It then takes no launches."""

from django.db import transaction

from apps_catalog.versions import audit
from portal.accounts.models import User
from portal.sessions.models import Pause


def by_cluster() -> dict[str, str]:
    return dict(Pause.objects.values_list("cluster", "message"))


def message_for(cluster: str) -> str | None:
    """None unless the cluster is paused."""
    return by_cluster().get(cluster)


@transaction.atomic
def pause(admin: User, cluster: str, message: str) -> None:
    Pause.objects.update_or_create(cluster=cluster, defaults={"message": message})
    audit.record(admin, "pause cluster", cluster, message)


@transaction.atomic
def resume(admin: User, cluster: str) -> None:
    if Pause.objects.filter(cluster=cluster).delete()[0]:
        audit.record(admin, "resume cluster", cluster)
