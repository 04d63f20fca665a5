"""A form's fields as HTML, with the ids and names that apps' form.js relies on."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from operator import attrgetter

from django.utils.safestring import SafeString, mark_safe

from portal.launch.display import attributes
from portal.launch.fingerprint import fingerprint
from portal.launch.posted import PREFIX, input_name
from slipway.model.diagnostics import Diagnostic
from slipway.model.form import AFFIX_WIDGETS, CHOICE_WIDGETS, NUMBER_WIDGETS, Field, Form, Option
from slipway.render.yaml.scalars import as_text

_INPUT_TYPES = {
    "number_field": "number",
    "password_field": "password",
    "date_field": "date",
    "email_field": "email",
    "range_field": "range",
    "hidden_field": "hidden",
    "resolution_field": "hidden",
    "file_field": "file",
    "file_attachments": "file",
    "check_box": "checkbox",
    "radio_button": "radio",
}
_CLASSES = {
    "select": "form-select",
    "file_attachments": "",
    "range_field": "form-range",
    "check_box": "form-check-input",
    "radio_button": "form-check-input",
}
_MOST_AFFIXES = 10
_looks = attrgetter(
    *("label", "help", "hidden", "required", "readonly", "min", "max", "step", "pattern")
)


@dataclass
class ShownField:
    field: Field
    runs_scripts: bool
    problems: Sequence[Diagnostic] = ()
    from_link: bool = False

    @property
    def base_id(self) -> str:
        return f"{PREFIX}_{self.field.name}"

    @property
    def id(self) -> str:
        return str(self._asked_for.get("id", self.base_id))

    @property
    def name(self) -> str:
        return input_name(self.field.name) + ("[]" if self.field.multiple else "")

    @property
    def group_class(self) -> str:
        return attributes.group_class(self.field) if self.runs_scripts else ""

    @property
    def label_class(self) -> str:
        keys = self.field.attributes
        if keys.get("skip_label") is True or keys.get("hide_label") is True:
            return "visually-hidden"
        return "form-label required" if self.field.required else "form-label"

    @cached_property
    def affixes(self) -> dict[str, list[str]]:
        """The texts of `prepend` and `append`. As in OOD, each may be a list."""
        found = {}
        for key in ("prepend", "append") if self.field.widget in AFFIX_WIDGETS else ():
            given = self.field.html_attributes.get(key)
            items = given[:_MOST_AFFIXES] if isinstance(given, list | tuple) else [given]
            if texts := [text for each in items if (text := as_text(each).strip())]:
                found[key] = texts
        return found

    @property
    def digest(self) -> str:
        """Of everything that a dynamic rule can change, except the value."""
        options = [(each.label, each.value, each.hidden) for each in self.field.options]
        return fingerprint(_looks(self.field), options)

    @cached_property
    def html_attributes(self) -> SafeString:
        """All but the id and the value."""
        field, asked_for = self.field, self._asked_for
        own: dict[str, str | bool | None] = {
            "name": self.name,
            "class": f"{_CLASSES.get(field.widget, 'form-control')} {asked_for.get('class', '')}",
            "required": field.required and not field.hidden,
            "readonly": field.readonly,
            "multiple": field.multiple,
            "pattern": field.pattern,
            "aria-describedby": " ".join(f"{self.base_id}_{each}" for each in self._described_by),
            "id": None,
        }
        if field.widget not in ("select", "text_area"):
            own["type"] = _INPUT_TYPES.get(field.widget, "text")
        if field.widget in NUMBER_WIDGETS:
            # Without a step a browser refuses fractions, which is for the Plan to decide.
            step = field.step or ("any" if field.widget == "number_field" else None)
            limits = {"min": field.min, "max": field.max, "step": step}
            own |= {name: str(limit) for name, limit in limits.items() if limit is not None}
        if field.widget == "password_field":
            own["autocomplete"] = "new-password"  # or browsers fill in the portal's own password
        return attributes.as_html(asked_for | own)

    @property
    def options(self) -> SafeString:
        """Joined here: the template language is too slow for thousands of options."""
        field = self.field
        chosen = set(field.value.split("\n")) if field.multiple else {field.value}
        tags = []
        for option in field.options:
            is_chosen = option.value in chosen and not option.hidden
            if is_chosen:
                chosen.remove(option.value)  # several options may have one value
            tags.append(_option_tag(option, is_chosen))
        if chosen and not field.multiple:
            # Else the browser would show, and post, another value than the Plan has.
            tags.insert(0, _option_tag(Option(field.value, field.value, hidden=True), True))
        return mark_safe("".join(tags))

    @property
    def radios(self) -> list[tuple[Option, str, SafeString]]:
        """Each option with its id, which is made from its value as in OOD, and its attributes."""
        radios: dict[str, tuple[Option, str, SafeString]] = {}
        for position, option in enumerate(self.field.options):
            ending = re.sub(r"[^\w-]", "", re.sub(r"[\s.]", "_", option.value)).lower()
            if ending in radios:
                ending += f"_{position}"
            extra = attributes.as_html(attributes.safe(option.attributes))
            radios[ending] = (option, f"{self.base_id}_{ending}", extra)
        return list(radios.values())

    @property
    def _described_by(self) -> list[str]:
        limits = ["limits"] if self.field.widget == "file_attachments" else []
        return [*self.affixes, *limits, "problems", "help"]

    @cached_property
    def _asked_for(self) -> dict[str, str | bool]:
        return attributes.asked_for(self.field, runs_scripts=self.runs_scripts)


def shown_fields(
    form: Form,
    problems: Mapping[str, Sequence[Diagnostic]],
    *,
    runs_scripts: bool,
    from_link: Sequence[str] = (),
) -> list[ShownField]:
    return [
        ShownField(
            _with_choice_in_view(each),
            runs_scripts,
            problems.get(each.name, ()),
            each.name in from_link,
        )
        for each in form.fields
        if not each.fixed
    ]


def _with_choice_in_view(field: Field) -> Field:
    """Radio buttons and multiple selects can hold, and post, only a choice that they show."""
    if field.widget not in CHOICE_WIDGETS or not (field.multiple or field.widget == "radio_button"):
        return field
    offered = {option.value for option in field.options if not option.hidden}
    missing = dict.fromkeys(value for value in field.chosen if value and value not in offered)
    if not missing:
        return field
    options = []
    for option in field.options:
        options.append(replace(option, hidden=False) if option.value in missing else option)
        missing.pop(option.value, None)
    return replace(field, options=(*options, *(Option(value, value) for value in missing)))


def in_rows(form: Form, fields: Iterable[ShownField]) -> list[list[ShownField]]:
    row_of = {name: row for row in form.rows for name in row}
    rows: dict[tuple[str, ...], list[ShownField]] = {}
    for each in fields:
        rows.setdefault(row_of.get(each.field.name, (each.field.name,)), []).append(each)
    return list(rows.values())


def _option_tag(option: Option, is_chosen: bool) -> str:
    extra = attributes.as_html(attributes.safe(option.attributes)) if option.attributes else ""
    if option.hidden:
        extra += " hidden" if is_chosen else " hidden disabled"  # Safari lists hidden options
    if is_chosen:
        extra += " selected"
    return f'<option value="{escape(option.value)}"{extra}>{escape(option.label)}</option>'
