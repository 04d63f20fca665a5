from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Replacement, nearest
from slipway.model.form import WIDGETS
from slipway.model.rule import Rule
from slipway.planning.form.definition import Definition
from slipway.planning.form.fields import OTHER_WIDGETS

_FORM = "attributes:\n  cores: {widget: %s, value: 2, min: 1, required: true}\nform: [cores]\n"
RULE = Rule(
    "unknown-widget",
    "A field's `widget` is missing or none that Slipway has, so the field is shown as plain text.",
    bad={"form.yml": _FORM % "number_feld", "submit.yml.erb": "script:\n  cores: <%= cores %>\n"},
    good={"form.yml": _FORM % "number_field"},
)


def find(definition: Definition) -> Iterator[Diagnostic]:
    for field in definition.form.fields:
        said = definition.nodes[field.name].get("widget")
        name = said.text.strip().lower()
        if not name and not field.fixed and definition.nodes[field.name].get("options").items:
            message = f"{field.name} has options but no widget, so it is shown as plain text."
            yield RULE.at(field.origin, "warning", message, "Add: widget: select")
        elif name and not field.fixed and name not in WIDGETS and name not in OTHER_WIDGETS:
            near = nearest(name, WIDGETS) or nearest(f"{name}_field", WIDGETS)
            yield RULE.at(
                said.origin,
                "warning",
                f"There is no widget {said.text}, so {field.name} is shown as plain text.",
                f"Write: {near}" if near else f"Choose from: {', '.join(WIDGETS)}.",
                Replacement(said.text, near) if near else None,
            )
