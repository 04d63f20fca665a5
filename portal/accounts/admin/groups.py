from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as _auth_admin  # noqa: F401  (it registers its own page)
from django.contrib.auth.models import Group
from django.http import HttpRequest

from apps_catalog.access.people import signed_in
from apps_catalog.versions import audit
from portal.accounts import groups

admin.site.unregister(Group)


class _GroupForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        help_texts = {"name": "Apps that are limited to this group follow a new name."}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name != self.instance.name and (problem := groups.name_problem(self.instance, name)):
            raise forms.ValidationError(problem)
        return name


@admin.register(Group)
class GroupAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Without Django's permissions, which the portal never reads."""

    form = _GroupForm
    fields = ["name", "members", "apps"]
    readonly_fields = ["members", "apps"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return super().get_fields(request, obj) if obj else ["name"]

    def members(self, group: Group) -> str:
        return audit.names(group.user_set.all()) or "Nobody. Add it on a user's page."

    @admin.display(description="Apps limited to it")
    def apps(self, group: Group) -> str:
        return audit.names(groups.apps_for(group.name)) or "None"

    def save_model(self, request: HttpRequest, obj: Group, form: Any, change: bool) -> None:
        if not change:
            obj.save()
            audit.record(signed_in(request), "made a group", obj)
        elif form.has_changed():
            for effect in groups.rename(Group.objects.get(pk=obj.pk), obj.name, signed_in(request)):
                self.message_user(request, effect)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The page that asks first lists the effects, where Django's would list rows."""
        for group in objs:
            groups.check_deletable(group)
        _, _, forbidden, protected = super().get_deleted_objects(objs, request)
        effects = [line for each in objs for line in (str(each), groups.effects_of_deleting(each))]
        return effects, {"groups": len(objs)}, forbidden, protected

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        groups.delete(obj, signed_in(request))

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        for group in queryset:
            groups.delete(group, signed_in(request))
