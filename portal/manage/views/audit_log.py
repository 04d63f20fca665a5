"""Who changed what."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps_catalog.access.roles import admin_required
from apps_catalog.models import AuditEntry
from portal.manage.search import matching

_ROWS_PER_PAGE = 50
_SEARCHED = ("actor_name", "action", "subject", "detail")


@require_safe
@admin_required
def search(request: HttpRequest) -> HttpResponse:
    words, slug = request.GET.get("q", ""), request.GET.get("app", "").replace("\0", "")
    entries = AuditEntry.objects.filter(matching(words, *_SEARCHED)).select_related("app")
    if slug:
        entries = entries.filter(app__slug=slug)
    page = Paginator(entries, _ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "manage/audit.html", {"page": page, "words": words, "slug": slug})
