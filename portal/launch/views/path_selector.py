"""The dialog of a path selector."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from portal.launch import folders, plans, rate_limit
from portal.launch.chosen_app import ChosenApp
from portal.launch.posted import Posted
from portal.launch.views.app_view import app_view


@require_POST
@app_view
def paths(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    rate_limit.count(chosen.user, "previews")
    session_id = Posted.read(request, chosen).session_id
    plan = plans.latest_plan(chosen.user, session_id) or chosen.plan({}, session_id)
    field = plan.form.by_name.get(request.POST.get("field", "")) if plan.form else None
    if not field or field.widget != "path_selector":
        raise Http404
    runner = chosen.surroundings.runner
    if folder := request.POST.get("folder"):
        listing = folders.list_folder(runner, field, folder)
    else:
        listing = folders.first_listing(runner, field, request.POST.get("value", ""))
    context = {"field": field, "listing": listing, "favorites": folders.favorites(runner, field)}
    return render(request, "form/paths.html", context)
