"""The two kinds of an app's files that browsers load: its icon and its form's scripts."""

import mimetypes

from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_GET

from apps_catalog.access.people import signed_in
from apps_catalog.models import App, AppFile
from portal.launch.chosen_app import ChosenApp
from portal.launch.views.app_view import app_view
from portal.sessions.models import Session
from slipway.model.app import SUB_APP_FOLDER

# An SVG that is opened by itself, not as an image, must not run its scripts either.
_INERT = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox"}


@require_GET
@cache_control(private=True, max_age=24 * 3600)
def icon(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    may_see = (
        Q(pk__in=App.objects.launchable_by(user).values("pk"))
        | Q(pk__in=App.objects.editable_by(user).values("pk"))
        | Q(pk__in=Session.objects.of(user).values("version__app"))
    )
    app = get_object_or_404(App.objects.filter(may_see), slug=slug)
    files = AppFile.objects.filter(version__app=app, path=app.icon).select_related("content")
    file = (files.filter(version=app.current_id) if app.current_id else files).last()
    kind = mimetypes.guess_type(app.icon)[0] or ""
    if not (file and kind.startswith("image/")):
        raise Http404
    return HttpResponse(bytes(file.content.data), kind, headers=_INERT)


@require_GET
@never_cache
@app_view
def script(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    if not chosen.runs_scripts:
        raise PermissionDenied("An app's scripts run for others once an admin has published it.")
    app, path = chosen.app, request.GET.get("file", "")
    if path not in (app.find("form.js"), app.find(f"{SUB_APP_FOLDER}/{app.sub_app}.js")):
        raise Http404
    # As in OOD, each file has a scope of its own. It starts on line 1, so errors name true lines.
    wrapped = f"(function () {{ {app.text(path)}\n}})();\n"
    return HttpResponse(wrapped, "text/javascript; charset=utf-8")
