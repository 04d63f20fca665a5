"""The forms of Django's admin."""

from typing import Any

from django import forms
from django.db import transaction

from apps_catalog import builder
from apps_catalog.access import launch_groups
from apps_catalog.models import AppFile, AppVersion
from apps_catalog.versions import draft_files, field_rows
from apps_catalog.versions.engine import files_of
from slipway.model.app import decode
from slipway.model.diagnostics import Refused
from slipway.render.yaml.scalars import typed


class AppAdminForm(forms.ModelForm):  # type: ignore[type-arg]
    groups = forms.CharField(required=False, help_text="Unix or portal groups, with commas.")
    keep_unknown_groups = launch_groups.confirmation_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["groups"] = ", ".join(map(str, self.instance.launch_groups.all()))

    def clean_groups(self) -> list[str]:
        names = sorted({name.strip() for name in self.cleaned_data["groups"].split(",")} - {""})
        launch_groups.check_new(self, names, map(str, self.instance.launch_groups.all()))
        return names


class _DraftForm(forms.ModelForm):  # type: ignore[type-arg]
    """Tries its edit while it validates, so that a refusal shows beside what was typed."""

    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["revision"] = self.instance.version.revision

    def clean(self) -> None:
        if not self.errors:
            try:
                with transaction.atomic():
                    self.apply(self.instance.version, self.cleaned_data["revision"])
                    transaction.set_rollback(True)
            except Refused as refused:
                raise forms.ValidationError(str(refused)) from None

    def apply(self, draft: AppVersion, revision: int) -> None:
        raise NotImplementedError


class FieldForm(_DraftForm):
    class Meta:
        widgets = dict.fromkeys(["name", "widget", "label", "default"], forms.TextInput)

    def clean_options(self) -> list[Any]:
        options = self.cleaned_data["options"] or []
        if not isinstance(options, list) or not all(isinstance(o, list) and o[1:] for o in options):
            raise forms.ValidationError('Write a list of ["label", "value"].')
        return options

    def clean_attributes(self) -> dict[str, Any]:
        if not isinstance(attributes := self.cleaned_data["attributes"] or {}, dict):
            raise forms.ValidationError('Write a mapping, such as {"min": 1}.')
        return attributes

    def apply(self, draft: AppVersion, revision: int) -> None:
        name, cleaned, old = self.initial["name"], self.cleaned_data, self.initial["attributes"]
        with builder.editing(draft, revision) as app:
            for key, column in field_rows.COLUMNS.items():
                if (text := cleaned[column].replace("\r\n", "\n")) != self.initial[column].strip():
                    is_number = key == "value" and text == str(typed(text))
                    app.form.set_attribute(name, key, typed(text) if is_number else text or None)
            if "options" in self.changed_data:
                app.form.set_options(name, cleaned["options"])
            for key in {**old, **cleaned["attributes"]}:
                if old.get(key) != cleaned["attributes"].get(key):
                    app.form.set_attribute(name, key, cleaned["attributes"].get(key))
            app.rename_field(name, cleaned["name"])


class FileForm(_DraftForm):
    text = forms.CharField(widget=forms.Textarea({"rows": 30}), strip=False, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["text"] = text_of(self.instance)

    def apply(self, draft: AppVersion, revision: int) -> None:
        draft_files.save_text(draft, revision, self.instance.path, self.cleaned_data["text"])


def text_of(file: AppFile) -> str | None:
    try:
        return decode(files_of(file.version)[file.path].content, file.path)
    except Refused:
        return None
