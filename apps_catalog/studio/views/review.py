"""The last look at a draft: its check, what changes, and the decision."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from apps_catalog.access.refusals import refusal
from apps_catalog.access.roles import is_admin
from apps_catalog.models import App, AppVersion
from apps_catalog.studio import block_effects
from apps_catalog.studio.audience import AudienceForm, audience_form
from apps_catalog.studio.draft_checks import DraftCheck
from apps_catalog.studio.guards import AuthorRequest, readable_draft, studio_view
from apps_catalog.versions import differences, drafts, publishing
from apps_catalog.versions.block_users import Fate
from slipway.model.diagnostics import Refused, has_errors

_FATES: dict[Fate, str] = {
    "version": "Apps with a new version",
    "draft": "Apps whose owners have a draft",
    "held": "Restored apps, which stay as they are",
}
_HELD = "It counts as restored, so imports and syncs leave it alone until an admin releases it."


@require_http_methods(["GET", "HEAD", "POST"])
@studio_view
def review(request: AuthorRequest, pk: int) -> HttpResponse:
    draft = readable_draft(request, pk)
    is_own_request = draft.ready_for_review and draft.is_written_by(request.user)
    context: dict[str, Any] = {"message": draft.message if is_own_request else ""}
    audience = audience_form(draft.app, request.user, request.POST)
    if request.method == "POST":
        try:
            return _decide(request, draft, audience)
        except Refused as refused:
            context = {"refusal": refused, "message": request.POST.get("message", "")}
    context |= _check_result(request, draft) | _job_changes(request, draft)
    context["audience"] = audience
    context["sent_back"] = publishing.sent_back(draft)
    context["has_changed_in_review"] = publishing.has_changed_in_review(draft)
    context["changes"] = differences.between(draft.app.current, draft)
    context["unreviewed"] = _unreviewed(draft.app) if is_admin(request.user) else []
    return render(request, "studio/review.html", context, status=422 if request.POST else 200)


@require_GET
@studio_view
def check_result(request: AuthorRequest, pk: int) -> HttpResponse:
    draft = readable_draft(request, pk)
    return _overtaken(request, draft) or render(
        request, "studio/check_result.html", _check_result(request, draft)
    )


@require_GET
@studio_view
def job_changes(request: AuthorRequest, pk: int) -> HttpResponse:
    draft = readable_draft(request, pk)
    return _overtaken(request, draft) or render(
        request, "studio/job_changes.html", _job_changes(request, draft)
    )


def _unreviewed(app: App) -> list[differences.FileChange]:
    """What owners have published since an admin last did. An admin's Publish lets that in too."""
    reviewed = app.versions.filter(published_by_admin=True).first()
    return differences.between(reviewed, app.current) if app.current else []


def _overtaken(request: AuthorRequest, draft: AppVersion) -> HttpResponse | None:
    """A notice if the draft has changed since the page was loaded."""
    is_same = request.GET.get("revision") == str(draft.revision)
    return None if is_same else render(request, "studio/overtaken.html", {"draft": draft})


def _check_result(request: AuthorRequest, draft: AppVersion) -> dict[str, Any]:
    progress = DraftCheck("check", draft, request.user).start()
    in_apps = DraftCheck("compare", draft, request.user).start() if draft.app.is_block else None
    broken = block_effects.as_diagnostics(in_apps.effects) if in_apps else []
    return {
        "draft": draft,
        "progress": progress,
        "waits_for_apps": in_apps and in_apps.comparisons is None,
        "broken_apps": broken,
        "has_errors": broken or (progress.report and has_errors(progress.report.diagnostics)),
        "may_publish": publishing.may_publish(draft, request.user),
        "is_own": draft.is_written_by(request.user),
    }


def _job_changes(request: AuthorRequest, draft: AppVersion) -> dict[str, Any]:
    trial = DraftCheck("compare", draft, request.user)
    return {
        "draft": draft,
        "comparing": (draft.app.current_id or draft.app.is_block) and trial.start(),
    }


@transaction.atomic
def _decide(
    request: AuthorRequest, draft: AppVersion, audience: AudienceForm | None
) -> HttpResponse:
    user, post = request.user, request.POST.dict()
    decision, message = post.get("decision"), post.get("message", "").replace("\0", "").strip()
    if not (draft.is_written_by(user) or is_admin(user)):
        raise PermissionDenied("Only its author and the admins decide about a draft.")
    revision = post.get("revision", "")
    drafts.claim(draft, int(revision[:9]) if revision.isdecimal() else -1)
    if decision == "publish":
        if audience:
            audience.save(draft.app, user)
        authors_message = draft.message if draft.ready_for_review else ""
        version = _publish(request, draft, message or authors_message)
        messages.success(request, f"Version {version.number} of {draft.app} is published.")
        return redirect("studio:history", draft.app.slug)
    is_ready = decision == "ask"
    if not message and (is_ready or not draft.is_written_by(user)):
        raise refusal("This needs a message.", "Say what changed, or what should change.")
    drafts.set_ready(draft, user, is_ready, message)
    outcome = "waits for an admin's review" if is_ready else "is no longer in review"
    messages.success(request, f"The draft of {draft.app} {outcome}.")
    return redirect("studio:home")


def _publish(request: AuthorRequest, draft: AppVersion, message: str) -> AppVersion:
    progress = DraftCheck("check", draft, request.user).progress()
    if not (progress and progress.report):
        raise refusal("The check of this draft has not finished.", "Publish once it has.")
    diagnostics, in_apps = progress.report.diagnostics, DraftCheck("compare", draft, request.user)
    if draft.app.is_block:
        if not ((seen := in_apps.progress()) and seen.comparisons is not None):
            message = "What this changes in the apps that use it is not known yet, or has changed."
            raise refusal(message, "Read it once it is shown, then publish.")
        diagnostics += block_effects.as_diagnostics(seen.effects)
    users = in_apps.block_users
    version = publishing.publish(
        draft,
        draft.revision,
        request.user,
        message,
        diagnostics,
        override_reason=request.POST.get("override_reason", "").replace("\0", ""),
        # The box names the version that was read, so a still newer one is not replaced unseen.
        replace_newer=request.POST.get("replaces") == str(draft.app.current_id),
    )
    if draft.app.is_block:
        block_effects.pass_on(version, users, request.user)
        if version.app.held:
            messages.warning(request, _HELD)
        if fates := Counter(each.fate for each in users):
            said = (f"{words}: {fates[fate]}." for fate, words in _FATES.items() if fates[fate])
            messages.info(request, " ".join(said))
    return version
