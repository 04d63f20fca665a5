"""Answers for a request that found no view, or whose view failed."""

import errno
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from django_htmx.middleware import HtmxDetails
from redis.exceptions import RedisError

_KEPT = "Running jobs are not affected."


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. See /api/v1/docs."}, status=404)
    return defaults.page_not_found(request, exception)


def failed(request: HttpRequest) -> HttpResponse:
    outage = _outage(sys.exception())
    status = 503 if outage else 500
    text = outage or f"Something went wrong in Slipway, and its log has the cause. {_KEPT}"
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status)
    if HtmxDetails(request):  # the open page shows it, and keeps what was typed
        return HttpResponse(text, content_type="text/plain", status=status)
    # Without the request, whose user and banner would need the database.
    return HttpResponse(render_to_string("500.html", {"cause": text}), status=status)


def _outage(error: BaseException | None) -> str | None:
    is_database = isinstance(error, OperationalError | InterfaceError)
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if is_full or (is_database and any(s in str(error) for s in ("disk is full", "No space left"))):
        return f"The portal's disk is full, so nothing was changed. Tell an admin. {_KEPT}"
    if is_database or isinstance(error, RedisError):
        service = "database" if is_database else "Redis server"
        return f"The portal's {service} does not answer. Try again in a moment. {_KEPT}"
    return None
