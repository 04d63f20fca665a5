"""Django's admin. Edits go through the same functions as the studio's, and are audited."""

from typing import Any

from django.contrib import admin
from django.db import models
from django.http import HttpRequest

from apps_catalog.access import launch_groups
from apps_catalog.access.people import signed_in
from apps_catalog.admin.forms import AppAdminForm, FieldForm, FileForm, text_of
from apps_catalog.models import App, AppFile, AppVersion, AuditEntry, Field
from apps_catalog.versions import audit, drafts, listing


class _Listed(admin.ModelAdmin):  # type: ignore[type-arg]
    """Rows come from imports and drafts, and history is never deleted."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(App)
class AppAdmin(_Listed):
    form = AppAdminForm
    list_display = ["slug", "name", "category", "current", "pinned", "hidden", "retired"]
    list_filter = ["category", "retired"]
    list_select_related = ["current__app"]
    search_fields = ["slug", "name"]
    readonly_fields = ["slug", "current", "source"]
    actions = ["open_drafts"]

    @admin.action(description="Open my draft, to edit its fields and files")
    def open_drafts(self, request: HttpRequest, apps: models.QuerySet[App]) -> None:
        for app in apps:
            self.message_user(request, f"Opened {drafts.open_draft(app, signed_in(request))}.")

    def save_model(self, request: HttpRequest, obj: App, form: Any, change: bool) -> None:
        app, cleaned = App.objects.get(pk=obj.pk), dict(form.cleaned_data)
        names, restricted = cleaned.pop("groups"), cleaned.pop("restricted")
        del cleaned[launch_groups.CONFIRMATION]
        listing.set_groups(app, signed_in(request), names if restricted or names else None)
        listing.set_owners(app, signed_in(request), cleaned.pop("owners"))
        listing.update(app, signed_in(request), **cleaned)


@admin.register(AppVersion)
class VersionAdmin(_Listed):
    list_display = ["__str__", "state", "author", "message", "created_at", "site_access"]
    list_filter = ["state", "ready_for_review"]
    list_select_related = ["app", "author"]
    search_fields = ["app__slug", "message"]
    readonly_fields = ["app", "state", "number", "author", "publisher", "message", "form_problem"]
    fields = [*readonly_fields, "site_access"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and (obj is None or obj.is_published)

    def save_model(self, request: HttpRequest, obj: AppVersion, form: Any, change: bool) -> None:
        listing.set_site_access(
            AppVersion.objects.get(pk=obj.pk), signed_in(request), obj.site_access
        )


class _PartOfVersion(_Listed):
    list_filter = ["version__state"]
    list_select_related = ["version__app"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and (obj is None or obj.version.is_draft)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        form.apply(obj.version, form.cleaned_data["revision"])
        audit.record(signed_in(request), "edit draft", obj.version, str(obj), app=obj.version.app)


@admin.register(Field)
class FieldAdmin(_PartOfVersion):
    form = FieldForm
    list_display = ["name", "version", "position", "widget", "label", "default"]
    search_fields = ["name", "version__app__slug"]
    readonly_fields = ["version", "position", "row", "fixed"]


@admin.register(AppFile)
class FileAdmin(_PartOfVersion):
    form = FileForm
    list_display = ["path", "version", "executable"]
    search_fields = ["path", "version__app__slug"]
    readonly_fields = ["version", "path", "mode", "link", "content"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_text = obj is None or text_of(obj) is not None
        return is_text and super().has_change_permission(request, obj)


@admin.register(AuditEntry)
class AuditAdmin(_Listed):
    list_display = ["at", "actor_name", "action", "subject", "detail"]
    list_filter = ["action"]
    search_fields = ["actor_name", "subject", "detail"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
