"""The Celery app. It finds the tasks.py of every Django app."""

import os
import sys
from typing import Any

from celery import Celery, signals
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")

app = Celery("slipway")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # for `shared_task` in every thread
app.conf["CELERY_DB_REUSE_MAX"] = sys.maxsize  # or it connects anew for each task


@signals.task_prerun.connect
def _close_old_connections(task: Any, **_: object) -> None:
    """As Django does before a request: one that is old or broken is opened again."""
    if not task.request.is_eager:
        close_old_connections()


@signals.setup_logging.connect
def _leave_logging_to_django(**_: object) -> None:
    """Celery sets up its own unless something listens to this signal."""
