"""The Clusters page. It shows the stored inventories, and calls no scheduler."""

from collections.abc import Callable, Mapping
from typing import cast

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from portal.accounts.models import User
from portal.clusters.overview import node_row, overviews_for

_GROUPS_ON_A_PAGE = 50
_NEXT_TRY = {str(number): number + 1 for number in range(10)}


@require_GET
def clusters(request: HttpRequest, pauses: Callable[[], Mapping[str, str]]) -> HttpResponse:
    """`pauses` gives the message of each paused cluster, and comes from `portal.urls`."""
    overviews = overviews_for(cast(User, request.user), pauses())
    name = request.GET.get("cluster")
    if name and name not in overviews:
        raise Http404("There is no such cluster.")
    readable = (each for each in overviews.values() if each.inventory)
    chosen = overviews[name] if name else next(readable, next(iter(overviews.values()), None))
    groups = Paginator(chosen.node_groups if chosen else (), _GROUPS_ON_A_PAGE)
    page = groups.get_page(request.GET.get("page"))
    context = {
        "overviews": overviews.values(),
        "chosen": chosen,
        "next_try": chosen and chosen.awaits_limits and _NEXT_TRY.get(request.GET.get("try", "0")),
        "page": page,
        "node_rows": [node_row(group) for group in page],
    }
    return render(request, "clusters/list.html", context)
