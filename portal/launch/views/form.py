"""The Launch page: open it, preview each change, launch."""

import uuid
from dataclasses import replace
from typing import Any

import msgspec
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import strip_tags
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from apps_catalog.text.form_scripts import allow_form_scripts
from portal.launch import plans, rate_limit, saved
from portal.launch.chosen_app import ChosenApp
from portal.launch.display.page import PageState, live_context, update
from portal.launch.display.problems import blocking_fields
from portal.launch.notices import look_first, notices_for
from portal.launch.posted import Posted, page_values, posted_files
from portal.launch.prefill import Prefill, open_form
from portal.launch.uploads import Uploads, with_uploads
from portal.launch.views.app_view import app_view
from portal.launch.views.presets import presets_context
from portal.launch.views.right_size import past_runs_context
from portal.launch.waiting_line import BEHIND
from portal.sessions import actions
from portal.sessions.models import Session, State
from slipway.model.diagnostics import Refused
from slipway.plan import Plan
from slipway.planning.form.replaced import in_words

_WAIT_SECONDS = 10  # for the scheduler's answer
_HTMX_WAIT_SECONDS = 2  # shorter, since such a page asks again
_LAUNCHES_A_SECOND = 20  # about what a worker submits


@require_GET
@never_cache  # going back must open a new form, with a new session id
@app_view
def form(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    chosen.refuse_if_retired()
    rate_limit.count(chosen.user, "opened forms")
    return _page(request, chosen, open_form(chosen, request.GET.dict()))


@require_POST
@sensitive_post_parameters()
@app_view
def preview(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    rate_limit.count(chosen.user, "previews")
    # A template whose questions differ on each run is never answered unless the request waits.
    chosen = replace(chosen, waits="waits" in request.POST)
    posted = Posted.read(request, chosen)
    plan = chosen.plan(posted.after_rules(chosen), posted.session_id)
    return HttpResponse(update(chosen, plan, posted, _known(request)))


@require_POST
@sensitive_post_parameters()
@app_view
def launch(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    posted = Posted.read(request, chosen)
    if earlier := Session.objects.filter(pk=posted.session_id, user=chosen.user.pk).first():
        return _outcome(request, chosen, posted, earlier)
    rate_limit.count(chosen.user, "refused launches")
    values, receipt = posted.after_rules(chosen), request.POST.get("receipt", "")
    try:
        plan = plans.plan_to_launch(chosen, values, posted.session_id, receipt)
        # The page names the notices that arrived between the click and this request.
        unseen = request.POST.getlist("unseen")
        unseen += notices_for(chosen, posted, plan.form).must_be_seen
        if unseen and plan.form:
            raise Refused(look_first(unseen, plan.form))
        return _outcome(request, chosen, posted, _submit(chosen, plan, posted_files(request)))
    except Refused as refusal:
        rate_limit.count(chosen.user, "previews")  # the refusal comes with a preview
        return _refused(request, chosen, posted, {"refusal": refusal.diagnostic})


@require_POST
@app_view
def launch_in_one_click(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    """From a tile. The session id follows from the Catalog page's, so two clicks make one job."""
    rate_limit.count(chosen.user, "refused launches")
    page_id = uuid.UUID(Posted.read(request, chosen).session_id)
    posted = Posted(str(uuid.uuid5(page_id, chosen.url())), {}, ())
    plan = chosen.plan({}, posted.session_id)
    if not (plan.form and plan.form.is_one_click):
        return redirect(chosen.url())
    try:
        return _outcome(request, chosen, posted, _submit(chosen, plan, {}))
    except Refused as refusal:
        return _refused(request, chosen, posted, {"refusal": refusal.diagnostic})


def _submit(chosen: ChosenApp, plan: Plan, files: Uploads) -> Session:
    """Launch the Plan with these uploads, and remember its values. Raises `Refused`."""
    chosen.refuse_if_retired()
    plan = with_uploads(plan, files, chosen.surroundings.site.limits)
    with transaction.atomic():  # one commit, since a second would hold up the worker's claim
        session = actions.launch(
            chosen.user,
            chosen.version,
            plan,
            page_values(plan.form),
            chosen.sub_app or None,
            chosen.replaces,
            chosen.follows,
        )
        if plan.form and chosen.is_current:
            saved.remember(chosen, plan.form)
    plans.forget(chosen.user, plan.session_id)
    return session


def _outcome(
    request: HttpRequest, chosen: ChosenApp, posted: Posted, session: Session
) -> HttpResponse:
    """A page with scripts asks again until the scheduler has answered, however slow that is."""
    asks_again = bool(request.headers.get("HX-Request"))
    seconds = _HTMX_WAIT_SECONDS if asks_again else _WAIT_SECONDS
    backlog_seconds = _backlog(request, session) // _LAUNCHES_A_SECOND if asks_again else 0
    if not backlog_seconds:
        session = actions.wait_for_outcome(session, seconds)
    if asks_again and session.state == State.SUBMITTING:
        context = {"session_id": posted.session_id, "waiting_session": session}
        waiting = render(request, "form/outcome.html", context, status=202)
        waiting["Retry-After"] = str(1 + backlog_seconds)  # a crowd that asks would slow the worker
        return waiting
    # That session is spent, so the next click needs another id.
    again = posted.for_new_session()
    if session.was_refused:
        return _refused(request, chosen, again, {"refused_session": session})
    differences = _differences(chosen, posted, session)
    # A session keeps no passwords or files to compare, so the page says if those have changed.
    if differences or session.removed or request.POST.get("edited"):
        why = {"first_session": session, "differences": differences}
        return _refused(request, chosen, again, why)
    url = reverse("sessions:list")
    return HttpResponseClientRedirect(url) if asks_again else redirect(url)


def _backlog(request: HttpRequest, session: Session) -> int:
    """How many launches are ahead of this one. In a crowd, the waiting requests stand for them."""
    behind: int = request.META.get("asgi.scope", {}).get(BEHIND, 0)
    return behind if behind >= _LAUNCHES_A_SECOND else actions.launches_before(session)


def _differences(chosen: ChosenApp, posted: Posted, session: Session) -> list[str]:
    """How the session of an earlier click, whose answer was lost, differs from this one."""
    launched = session.values
    if all(launched.get(name, value) == value for name, value in posted.values.items()):
        return []
    form = chosen.plan(posted.after_rules(chosen), posted.session_id).form
    return [
        f"{strip_tags(each.label)} {in_words(each, was)}, not {in_words(each, each.value)}"
        for each in (form.fields if form else ())
        if each.name in posted.values and each.widget != "hidden_field"
        if (was := launched.get(each.name, each.value)) != each.value
    ]


def _refused(
    request: HttpRequest, chosen: ChosenApp, posted: Posted, why: dict[str, Any]
) -> HttpResponse:
    """The form stays as it is, with the reason beside it and the Plan that a next click takes."""
    plan = chosen.plan(posted.after_rules(chosen), posted.session_id)
    if why.get("refusal") in plan.diagnostics:  # which the page shows already
        why = why | {"blocking_fields": blocking_fields(plan), "is_in_preview": True}
    if not request.headers.get("HX-Request"):
        return _page(request, chosen, Prefill(plan), why, status=422)
    context = {"chosen": chosen, "session_id": plan.session_id, **why}
    reason = render_to_string("form/outcome.html", context)
    return HttpResponse(reason + update(chosen, plan, posted, _known(request)), status=422)


def _page(
    request: HttpRequest,
    chosen: ChosenApp,
    prefill: Prefill,
    why: dict[str, Any] | None = None,
    status: int = 200,
) -> HttpResponse:
    plan = prefill.plan
    context = live_context(chosen, plan, prefill.from_link, prefill.filled_in)
    context |= past_runs_context(chosen)
    context |= presets_context(chosen) | {
        "app": chosen.version.app,
        "prefill": prefill,
        "defaults_url": chosen.url(query={"defaults": 1}),
        "share_url": chosen.url("share"),
        **(why or {}),
    }
    page = render(request, "launch/launch.html", context, status=status)
    if context["script_urls"]:
        allow_form_scripts(request, page)
    return page


def _known(request: HttpRequest) -> PageState:
    try:
        return msgspec.json.decode(request.POST.get("known", "{}"), type=PageState)
    except msgspec.DecodeError:
        raise BadRequest("The page's state cannot be read. Reload it.") from None
