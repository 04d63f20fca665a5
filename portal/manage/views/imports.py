"""Publishing apps from a zip or a git repository, and the hosts that authors may fetch from."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from apps_catalog import importing, listing, sources
from apps_catalog.models import GitHost
from apps_catalog.people import Account
from apps_catalog.roles import admin_required
from apps_catalog.sources.repository import without_password
from portal.manage.forms import GitHostsForm, ImportForm
from portal.site import current_site
from slipway.diagnostics import Refused


@require_http_methods(["GET", "HEAD", "POST"])
@admin_required
def import_apps(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    if (form := ImportForm(request.POST, request.FILES)).is_valid():
        try:
            return _page(request, **_import(request.user, form.cleaned_data))
        except Refused as refused:
            form.add_error(None, f"Nothing was imported. {refused}")
    return _page(request, 422, form=form)


@require_POST
@admin_required
def set_git_hosts(request: HttpRequest) -> HttpResponse:
    if not (form := GitHostsForm(request.POST)).is_valid():
        return _page(request, 422, hosts_form=form)
    listing.set_git_hosts(request.user, form.cleaned_data["hosts"])
    messages.success(request, "The git hosts are saved.")
    return redirect("manage:import")


def _import(admin: Account, given: dict[str, Any]) -> dict[str, Any]:
    if archive := given["archive"]:
        name, source = archive.name, sources.read_zip(archive, archive.name)
    else:
        name, source = without_password(given["url"]), importing.fetch(given["url"], admin)
    outcomes = importing.import_source(
        importing.for_site(source, current_site()),
        admin,
        given["message"] or f"Import from {name}",
        site_access=given["site_access"],
    )
    return {"source_name": name, "outcomes": outcomes, "skipped": source.skipped}


def _page(request: HttpRequest, status: int = 200, **context: Any) -> HttpResponse:
    hosts = "\n".join(GitHost.objects.values_list("name", flat=True))
    blank = {"form": ImportForm(), "hosts_form": GitHostsForm(initial={"hosts": hosts})}
    return render(request, "manage/import.html", blank | context, status=status)
