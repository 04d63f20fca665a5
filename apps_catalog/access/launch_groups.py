"""Noticing a launch group that does not exist, which would lock its members out of the app."""

import grp
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import Group

from slipway.model.diagnostics import nearest

CONFIRMATION = "keep_unknown_groups"


def unknown(names: Iterable[str]) -> list[str]:
    """Those that match no portal group and no Unix group."""
    names = set(names)
    names -= set(Group.objects.filter(name__in=names).values_list("name", flat=True))
    return sorted(name for name in names if not _is_unix_group(name))


def _is_unix_group(name: str) -> bool:
    try:
        # A directory may answer in any letter case, but memberships are compared exactly.
        return grp.getgrnam(name).gr_name == name
    except (KeyError, ValueError):
        return False


def describe(names: Iterable[str]) -> str:
    known = [*Group.objects.values_list("name", flat=True), *(g.gr_name for g in grp.getgrall())]
    sentences = []
    for name in names:
        sentences.append(f"No Unix or portal group is named {name}.")
        if near := nearest(name, known):
            sentences.append(f"Did you mean {near}?")
    return " ".join(sentences)


def confirmation_field() -> forms.CharField:
    """Hidden until `check_new` has something to ask."""
    return forms.CharField(
        required=False,
        initial="",
        widget=forms.HiddenInput,
        help_text="A group from single sign-on is unknown until one of its members signs in.",
    )


def check_new(form: Any, names: Iterable[str], saved: Iterable[str]) -> None:
    """Refuses an unknown name once, and gives the form a check box to keep it all the same."""
    if not (doubtful := unknown(set(names) - set(saved))):
        return
    # The box's value is the names, so a tick does not confirm a name that is typed later.
    value = ", ".join(doubtful)
    form[CONFIRMATION].label = f"Keep {value} all the same"
    form.fields[CONFIRMATION].widget = _Tick(value)
    if form.data.get(CONFIRMATION) != value:
        raise forms.ValidationError(describe(doubtful))


class _Tick(forms.Widget):
    input_type = "checkbox"
    template_name = "django/forms/widgets/checkbox.html"

    def __init__(self, value: str) -> None:
        super().__init__({"class": "form-check-input"})
        self._value = value

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        attrs = {**(attrs or {}), "checked": value == self._value}
        context = super().get_context(name, self._value, attrs)
        context["widget"]["type"] = self.input_type
        return context
