"""Ask the scheduler whether it would take the previewed job. A worker makes the call."""

import time
from typing import cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from portal.accounts.models import User
from portal.clusters import dry_run, tasks
from portal.clusters.models import StoredDryRun
from portal.core.task_queue import send
from portal.launch.plans import latest_plan
from slipway.plan.mask import Masking

_TONES = {True: "success", False: "danger", None: "secondary"}


@require_POST
def ask(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    plan = latest_plan(user, request.POST.get("session_id", ""))
    if plan is None:
        return _saying(request, "The preview has expired. Change a value, then ask again.")
    if not (plan.launchable and plan.command and plan.script and plan.cluster):
        return _saying(request, "Mend the errors first, then ask again.")
    if not dry_run.leave(user, plan.command, plan.script, Masking(plan).spellings, plan.verdict):
        limit = f"The limit is one question in {settings.SLIPWAY_ASK_SECONDS:g} seconds."
        return _saying(request, f"{limit} Ask again in a moment.")
    send(tasks.ask, plan.cluster, str(user.pk))
    return _saying(request, "")


@require_GET
def answer(request: HttpRequest) -> HttpResponse:
    latest = get_object_or_404(StoredDryRun, user=request.user)
    if not latest.answer and time.time() > latest.asked_at + dry_run.PATIENCE_SECONDS:
        return _saying(request, "No answer came. The scheduler or the portal's worker may be down.")
    tone = "warning" if latest.must_wait else _TONES[latest.accepted]
    return _saying(request, latest.answer, tone)


def _saying(request: HttpRequest, text: str, tone: str = _TONES[None]) -> HttpResponse:
    """With no text, the fragment asks again by itself."""
    return render(request, "launch/answer.html", {"text": text, "tone": tone})
