"""Is this process alive, and can it serve? Neither answer says more than that."""

import logging
from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.core.cache import caches
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

logger = logging.getLogger(__name__)


@login_not_required
@never_cache
def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"alive": True})


@login_not_required
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """Where there is Redis, the cache stands for the broker as well."""
    answers = {
        "database": _answers("database", _ask_database),
        "cache": _answers("cache", lambda: caches["shared"].get("ready")),
    }
    return JsonResponse(answers, status=200 if all(answers.values()) else 503)


def _ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")


def _answers(name: str, ask: Callable[[], object]) -> bool:
    try:
        ask()
    except Exception as error:  # each backend has errors of its own
        logger.warning("The %s does not answer: %s", name, error)
        return False
    return True
