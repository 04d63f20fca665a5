"""Which apps and versions a request may reach. Any other is not found."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from apps_catalog.access.people import Account
from apps_catalog.access.refusals import Conflict
from apps_catalog.access.roles import author_required
from apps_catalog.models import App, AppVersion
from slipway.model.diagnostics import Refused

_View = Callable[..., HttpResponseBase]


class AuthorRequest(HttpRequest):
    """The type of a request that `studio_view` has let in."""

    user: Account


def studio_view(view: _View) -> _View:
    """For authors only. An uncaught `Refused` becomes an error response."""

    @wraps(view)
    def in_words(request: AuthorRequest, **route: Any) -> HttpResponseBase:
        try:
            return view(request, **route)
        except Refused as refusal:
            if not request.headers.get("HX-Request"):
                raise PermissionDenied(str(refusal)) from None
            status = 409 if isinstance(refusal, Conflict) else 422
            return HttpResponse(str(refusal), "text/plain; charset=utf-8", status)

    return never_cache(author_required(in_words))


def editable_app(request: AuthorRequest, slug: str) -> App:
    apps = App.objects.editable_by(request.user).select_related("current")
    return get_object_or_404(apps, slug=slug)


def readable_version(request: AuthorRequest, pk: int, **which: object) -> AppVersion:
    """An app's owners and the admins may read all its versions, and each other's drafts."""
    versions = AppVersion.objects.filter(app__in=App.objects.editable_by(request.user), **which)
    return get_object_or_404(versions.select_related("app__current", "based_on", "author"), pk=pk)


def readable_draft(request: AuthorRequest, pk: int) -> AppVersion:
    return readable_version(request, pk, state=AppVersion.State.DRAFT)


def own_draft(request: AuthorRequest, pk: int) -> AppVersion:
    return readable_version(request, pk, state=AppVersion.State.DRAFT, author=request.user)
