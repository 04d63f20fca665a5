"""The Catalog."""

import uuid
from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from apps_catalog.access.people import signed_in
from portal.launch import rate_limit
from portal.launch.chosen_app import ChosenApp
from portal.launch.display.tiles import (
    OTHER,
    guessed_tile,
    recently_launched,
    sub_app_tile,
    tiles_for,
)
from portal.launch.views.app_view import app_view
from portal.sessions.models import Session

_MOST_SESSIONS = 6
_FEW_APPS = 9  # up to this many get no headings by category


@require_GET
@never_cache
def catalog(request: HttpRequest) -> HttpResponse:
    search, category = request.GET.get("q", "").strip(), request.GET.get("category", "")
    tiles = tiles_for(signed_in(request))
    tiles.sort(key=lambda x: (x.category == OTHER, x.category.casefold(), x.title.casefold()))
    found = [x for x in tiles if x.matches(search) and category in ("", x.category)]
    sections = [(name, list(group)) for name, group in groupby(found, lambda x: x.category)]
    if 0 < len(found) <= _FEW_APPS and not category:
        sections = [("Matching apps" if search else "All apps", found)]
    context: dict[str, Any] = {
        "search": search,
        "category": category,
        "categories": list(dict.fromkeys(tile.category for tile in tiles)),
        "sections": sections,
        "page_id": uuid.uuid4(),
    }
    if not (search or category):
        live = Session.objects.of(signed_in(request)).live().without_plans()
        context |= {
            "sessions": live.select_related("version__app")[:_MOST_SESSIONS],
            "recent": recently_launched(signed_in(request), tiles),
            "pinned": [tile for tile in tiles if tile.app.pinned],
        }
    return render(request, "launch/catalog.html", context)


@require_GET
@app_view
def tile(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    try:
        rate_limit.count(chosen.user, "tiles")
    except rate_limit.TooFast:  # a Catalog may have any number of them, so the rest ask again
        return render(request, "launch/tile.html", {"tile": guessed_tile(chosen), "waits": True})
    context = {"tile": sub_app_tile(chosen), "page_id": uuid.uuid4()}
    return render(request, "launch/tile.html", context)
