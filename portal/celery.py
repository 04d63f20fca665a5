"""The Celery app. It finds the tasks.py of every Django app."""

import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")

app = Celery("slipway")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # for `shared_task` in every thread


@signals.setup_logging.connect
def _leave_logging_to_django(**_: object) -> None:
    """Celery sets up its own unless something listens to this signal."""
