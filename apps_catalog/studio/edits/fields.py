"""The builder's controls, turned into edits of the app's text."""

from itertools import count
from typing import Any

from django.core.exceptions import BadRequest

from apps_catalog.builder import AppText, Connection, Rule
from apps_catalog.builder.visibility import Action
from apps_catalog.field_rows import plain_option
from apps_catalog.refusals import refusal
from apps_catalog.studio import option_lines
from apps_catalog.studio.edits.edit import Edit
from apps_catalog.studio.palette import OFFERS, Offer
from slipway.diagnostics import Refused
from slipway.form.fields import as_number
from slipway.form.model import NUMBER_WIDGETS, Field
from slipway.render.yaml_scalars import as_text

_TEXTS = ("label", "help", "value", "widget", "options_from")
_NUMBERS = ("min", "max", "step")
_SWITCHES = ("required", "display")
_MANIFEST_KEYS = ("name", "category", "description")


def add(edit: Edit) -> None:
    if not (offer := OFFERS.get(edit["offer"])):
        raise refusal("The palette has no such field.", "Reload the page.")
    with edit.building() as app:
        name = offer.name if offer.is_built_in else _free_name(app, offer.name)
        app.form.add_field(name, offer.attributes)
        if offer.sets:
            edit.note = _connect_new(app, name, offer)
    edit.show["selected"] = name


def remove(edit: Edit) -> None:
    with edit.building() as app:
        app.remove_field(edit["field"])
        left = [use for use in app.uses(edit["field"]) if use.file != app.form.file]
    if left:
        edit.note = f"{left[0].file}:{left[0].line} still uses {edit['field']}."


def rename(edit: Edit) -> None:
    with edit.building() as app:
        app.rename_field(edit["field"], edit["name"].strip())
    edit.show["selected"] = edit["name"].strip()


def move(edit: Edit) -> None:
    with edit.building() as app:
        app.form.move_field(edit["field"], before=edit["before"] or None)


def step(edit: Edit) -> None:
    with edit.building() as app:
        above, below = _around(app, edit["field"])
        if edit["direction"] == "down":
            app.form.move_field(edit["field"], before=below[1] if len(below) > 1 else None)
        elif above:
            app.form.move_field(edit["field"], before=above[-1])


def set_beside(edit: Edit) -> None:
    with edit.building() as app:
        name = edit["field"]
        above, below = _around(app, name)
        if edit["value"] and above:
            app.form.move_field(name, beside=above[-1])
        elif not edit["value"]:
            rows = dict(edit.draft.fields.values_list("name", "row"))
            later = (each for each in below if rows.get(each) != rows.get(name))
            app.form.move_field(name, before=next(later, None))


def set_attribute(edit: Edit) -> None:
    name, key = edit["field"], edit["key"]
    with edit.building() as app:
        _around(app, name)
        field = app.fields()[name.lower()]
        app.form.set_attribute(name, key, _typed(field, key, edit["value"]))
        if key == "value":  # OOD's other spellings of a default would win over it
            for spelling in {"checked", "selected"}.intersection(field.attributes):
                app.form.set_attribute(name, spelling, None)


def set_options(edit: Edit) -> None:
    """A default whose option is reworded follows it. One whose option is removed goes too."""
    name = edit["field"]
    with edit.building() as app:
        written = app.form.options(name)
        options = option_lines.read(edit["value"], written)
        before, after = [plain_option(each)[1] for each in written], [each[1] for each in options]
        app.form.set_options(name, options)
        default = as_text(app.form.get((*app.form.attributes_path(name), "value")))
        if default in before and default not in after:
            reworded = after[before.index(default)] if len(after) == len(before) else None
            app.form.set_attribute(name, "value", reworded)


def add_rule(edit: Edit) -> None:
    source, value = edit.json("condition", tuple[str, str])
    wanted = (edit["field"], _action(edit), source)
    with edit.building() as app:
        same = (x for x in app.rules() if (x.target, x.action, x.source) == wanted)
        values = dict.fromkeys([*(each for rule in same for each in rule.values), value])
        app.set_rule(Rule(*wanted, tuple(values)))


def remove_rule(edit: Edit) -> None:
    with edit.building() as app:
        app.set_rule(Rule(edit["field"], _action(edit), edit["source"], ()))


def connect(edit: Edit) -> None:
    if edit["sets"] == "argument" and not edit["text"].strip():
        raise refusal("Say which argument it adds.", "Write it as --comment {value}.")
    with edit.building() as app:
        app.connect(_connection(edit))


def disconnect(edit: Edit) -> None:
    with edit.building() as app:
        if (connection := _connection(edit)) not in app.connections():
            raise refusal(f"{connection.field} has no such connection any more.")
        app.disconnect(connection)


def describe_app(edit: Edit) -> None:
    if edit["key"] not in _MANIFEST_KEYS:
        raise BadRequest("The builder does not set this key of a manifest.")
    with edit.building() as app:
        app.set_manifest(**{edit["key"]: edit["value"]})


def set_clusters(edit: Edit) -> None:
    names = edit.said.getlist("cluster") or ["*"]
    with edit.building() as app:
        app.form.put(("cluster",), names if len(names) > 1 else names[0])


def _free_name(app: AppText, wanted: str) -> str:
    taken = {name.lower() for name in app.form.names()}
    names = (f"{wanted}_{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name not in taken)


def _connect_new(app: AppText, name: str, offer: Offer) -> str:
    """A new field takes nothing over unasked. Says why it was left unconnected, if it was."""
    if other := next((each for each in app.connections() if each.sets == offer.sets), None):
        return f"{name} is not connected yet, as {other.field} already does that."
    try:
        app.connect(Connection(name, offer.sets))
    except Refused as refused:
        return f"{name} is not connected yet. {refused}"
    return ""


def _around(app: AppText, name: str) -> tuple[list[str], list[str]]:
    """The fields above this one, and those below."""
    if name not in (names := app.form.names()):
        raise refusal(f"The form has no field {name}.")
    return names[: names.index(name)], names[names.index(name) + 1 :]


def _typed(field: Field, key: str, text: str) -> Any:
    if key not in (*_TEXTS, *_NUMBERS, *_SWITCHES):
        raise BadRequest("The builder does not set this attribute.")
    if not text:
        return None
    if key in _SWITCHES:
        return True
    if key in _NUMBERS or (key == "value" and field.widget in NUMBER_WIDGETS):
        if (number := as_number(text)) is None:
            raise refusal(f"{text} is not a number.", "Write it as 8 or 0.5.")
        return number
    return text


def _action(edit: Edit) -> Action:
    return "show" if edit["effect"] == "show" else "hide"


def _connection(edit: Edit) -> Connection:
    field = edit["field"].lower()
    return Connection(field, edit["sets"], edit["text"], edit["variable"], edit["when"].lower())
