"""Keeping a form's values: as a named preset, or as a link for someone else."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from portal.launch import rate_limit, saved, shared_links
from portal.launch.chosen_app import ChosenApp
from portal.launch.models import LAST_LAUNCH
from portal.launch.posted import Posted
from portal.launch.views.app_view import app_view
from slipway.model.diagnostics import Refused, errors_in
from slipway.planning.form.fill import Filled


def presets_context(chosen: ChosenApp) -> dict[str, Any]:
    names = saved.saved_for(chosen).exclude(name=LAST_LAUNCH).values_list("name", flat=True)
    return {
        "presets": [(name, chosen.url(query={"preset": name})) for name in names],
        "save_preset_url": chosen.url("save_preset"),
        "delete_preset_url": chosen.url("delete_preset"),
    }


@require_POST
@sensitive_post_parameters()
@app_view
def save_preset(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    name, replaces = request.POST.get("preset", ""), request.POST.get("replaces", "")
    form = _filled(request, chosen).form
    try:
        outcome = {"saved": saved.save_preset(chosen, name, form, replaces).name}
    except saved.NameTaken as taken:
        outcome = {"taken": taken.name}
    return render(request, "launch/presets.html", presets_context(chosen) | outcome)


@require_POST
@app_view
def delete_preset(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    name = request.POST.get("preset", "").replace("\0", "")
    saved.saved_for(chosen).exclude(name=LAST_LAUNCH).filter(name=name).delete()
    return render(request, "launch/presets.html", presets_context(chosen))


@require_POST
@sensitive_post_parameters()
@app_view
def share(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    path, left_out = shared_links.link_to(chosen, _filled(request, chosen))
    context = {"link": request.build_absolute_uri(path), "left_out": left_out}
    return render(request, "launch/share.html", context)


def _filled(request: HttpRequest, chosen: ChosenApp) -> Filled:
    rate_limit.count(chosen.user, "previews")
    posted = Posted.read(request, chosen)
    if not (filled := chosen.filled(posted.values, posted.session_id)):
        raise Refused(errors_in(chosen.plan(posted.values, posted.session_id).diagnostics)[0])
    if too_long := [found for found in filled.diagnostics if found.rule == "limit"]:
        raise Refused(too_long[0])
    return filled
