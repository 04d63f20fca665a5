from typing import Any

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class ClustersConfig(AppConfig):
    name = "portal.clusters"

    def ready(self) -> None:
        user_logged_in.connect(_read_accounts)


def _read_accounts(user: Any, **_: object) -> None:
    """So that a new user's first form can list them."""
    from portal.clusters import refresh, tasks
    from portal.core.task_queue import send

    for cluster_id in refresh.clusters_unread_for(user):
        send(tasks.refresh_accounts, cluster_id, str(user.pk))
        send(tasks.refresh_standing, cluster_id, str(user.pk))
