"""An author's drafts and apps, and the start of a new one."""

from base64 import b64encode
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from apps_catalog.access.people import Account
from apps_catalog.models import App, AppVersion
from apps_catalog.studio import new_app
from apps_catalog.studio.guards import AuthorRequest, editable_app, studio_view
from apps_catalog.transfer.starters import starter_apps
from apps_catalog.versions import drafts, publishing
from slipway.app_folder import read_manifest
from slipway.model.diagnostics import Refused


@require_http_methods(["GET", "HEAD", "POST"])
@studio_view
def home(request: AuthorRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "studio/home.html", _context(request.user))
    try:
        made = new_app.start(request.user, request.POST.dict(), request.FILES.get("archive"))
    except Refused as refusal:
        context = {**_context(request.user), "refusal": refusal, "said": request.POST}
        return render(request, "studio/home.html", context, status=422)
    for draft in filter(drafts.can_undo, made):
        messages.info(request, f"This replaced your draft of {draft.app}. Undo takes that back.")
    if len(made) == 1:
        return redirect("studio:editor", made[0].app.slug)
    messages.success(request, f"You have a draft of each of the {len(made)} apps.")
    return redirect("studio:home")


@require_POST
@studio_view
def delete_app(request: AuthorRequest, slug: str) -> HttpResponse:
    app = editable_app(request, slug)
    drafts.abandon(app, request.user)
    kept = " The sessions that were launched from it stay." * app.retired
    messages.success(request, f"{app} is deleted.{kept}")
    return redirect("studio:home")


def _context(user: Account) -> dict[str, Any]:
    editable = App.objects.editable_by(user).filter(retired=False)
    own = AppVersion.objects.filter(state=AppVersion.State.DRAFT, author=user, app__in=editable)
    own = own.select_related("app", "based_on").order_by("-updated_at")
    answered = [(draft, publishing.sent_back(draft)) for draft in own]
    return {
        "drafts": [
            (draft, answer)
            for draft, answer in answered
            if answer or draft.ready_for_review or drafts.has_changes(draft)
        ],
        "apps": editable.filter(current__isnull=False).select_related("current__author"),
        "copyable": new_app.copyable_by(user),
        "starters": _starters(),
    }


def _starters() -> list[dict[str, Any]]:
    """With their icons inline, as a site need not have the starters in its catalog."""
    return [
        {
            "source": new_app.STARTER + name,
            "manifest": read_manifest(app),
            "icon": b64encode(app.files["icon.svg"].content).decode(),
        }
        for name, app in starter_apps().items()
    ]
