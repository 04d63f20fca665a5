"""The Clusters page, and Ask the scheduler. Neither calls a scheduler."""

import time
from typing import cast

from django.conf import settings
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from portal.accounts.models import User
from portal.clusters import asking, tasks
from portal.clusters.models import Question
from portal.clusters.overview import node_row, overviews_for
from portal.core.task_queue import send
from portal.launch.plans import latest_plan
from slipway.plan.mask import Masking

_GROUPS_ON_A_PAGE = 50


@require_GET
def clusters(request: HttpRequest) -> HttpResponse:
    overviews = overviews_for(cast(User, request.user))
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
        "page": page,
        "node_rows": [node_row(group) for group in page],
    }
    return render(request, "clusters/list.html", context)


@require_POST
def ask(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    plan = latest_plan(user, request.POST.get("session_id", ""))
    if plan is None:
        return _saying(request, "The preview has expired. Change a value, then ask again.")
    if not (plan.launchable and plan.command and plan.script and plan.cluster):
        return _saying(request, "Mend the errors first, then ask again.")
    if not asking.leave(user, plan.command, plan.script, Masking(plan).spellings):
        limit = f"The limit is one question in {settings.SLIPWAY_ASK_SECONDS:g} seconds."
        return _saying(request, f"{limit} Ask again in a moment.")
    send(tasks.ask, plan.cluster, str(user.pk))
    return _saying(request, "")


@require_GET
def answer(request: HttpRequest) -> HttpResponse:
    question = get_object_or_404(Question, user=request.user)
    if not question.answer and time.time() > question.asked_at + asking.PATIENCE_SECONDS:
        return _saying(request, "No answer came. The scheduler or the portal's worker may be down.")
    return _saying(request, question.answer, accepted=question.accepted)


def _saying(request: HttpRequest, text: str, *, accepted: bool | None = None) -> HttpResponse:
    """With no text, the fragment asks again by itself."""
    return render(request, "clusters/answer.html", {"text": text, "accepted": accepted})
