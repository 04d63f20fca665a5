"""The parts of a form that OOD lacks."""

import re
from collections.abc import Iterator

from slipway.checks.for_ood.finding import not_in_ood, refused_yaml
from slipway.model import blocks
from slipway.model.app import App
from slipway.model.diagnostics import Diagnostic, Origin
from slipway.model.form import CLUSTER_LIST, WIDGETS, Field
from slipway.planning.form.built_in import BUILT_IN, VARIABLE
from slipway.planning.form.definition import Definition
from slipway.planning.form.directives import CONDITION, EFFECT, spelling, written_rules
from slipway.planning.form.fields import OTHER_WIDGETS, attributes_of
from slipway.planning.workings import Workings
from slipway.render.yaml.document import Node
from slipway.render.yaml.source_map import SourceMap

# Rails has these spellings only from version 8 on, and OOD is built on 7.
_LATER_WIDGETS = ("textarea", "checkbox")
# OOD refuses a field that is named like one of these methods of Ruby's OpenStruct.
_RESERVED = {
    *("class", "clone", "dig", "display", "dup", "extend", "freeze", "hash", "inspect", "itself"),
    *("method", "methods", "object_id", "presence", "send", "tap", "then", "try"),
}
_ALWAYS_TYPED = ("bc_queue", "auto_job_name", "auto_log_location")
_FILLED_BY_OOD = {
    "queues": "auto_queues",
    "accounts": "auto_accounts",
    "qos": "auto_qos",
    "groups": "auto_groups",
}


def find(workings: Workings) -> Iterator[Diagnostic]:
    if not workings.filled:
        return
    app, definition = workings.inputs.app, workings.filled.definition
    for source in _sources(definition.root):
        yield from refused_yaml(source)
    yield from _blocks(app, definition)
    yield from _letter_case(definition.root)
    submit = workings.templates.submit.root if workings.templates else None
    if submit and not (_names_a_cluster(definition) or "cluster" in submit.entries):
        message = "The app names no cluster. Slipway then offers all, but OOD cannot launch it."
        yield not_in_ood(Origin(definition.form.file, 1), message, 'Add: cluster: "*"')
    written = attributes_of(definition.root)
    for field in definition.form.fields:
        if not blocks.name_at(field.origin.file or ""):
            yield from _field(field, written.get(field.name, Node({})))
            yield from _rules(field, definition, app)


def _sources(root: Node) -> list[SourceMap]:
    """The app's form and the sub-app's, as they were rendered."""
    nodes = [root, *root.entries.values(), *root.get("attributes").entries.values()]
    found = {each.where.file: each.where for each in nodes if isinstance(each.where, SourceMap)}
    return [source for file, source in found.items() if not blocks.name_at(file)]


def _listed(root: Node) -> list[Node]:
    return [name for row in root.get("form").items for name in row.items]


def _names_a_cluster(definition: Definition) -> bool:
    listed = {name.text for name in _listed(definition.root)}
    return "cluster" in definition.root.entries or bool(listed & {"cluster", CLUSTER_LIST})


def _blocks(app: App, definition: Definition) -> Iterator[Diagnostic]:
    file = definition.form_list.file
    for name in definition.blocks:
        placed = re.compile(rf"""(?im)^[^#\n]*\bblock["']? *: *["']?{re.escape(name)}(?![\w.-])""")
        if place := placed.search(text := app.text(file)):
            message = f"OOD has no blocks, so the app lacks the fields and arguments of {name}."
            fix = "Copy the block's fields and submit keys into the app."
            yield not_in_ood(Origin(file, text.count("\n", 0, place.end()) + 1), message, fix)


def _letter_case(root: Node) -> Iterator[Diagnostic]:
    defined = {name.lower(): name for name in root.get("attributes").entries}
    for name in _listed(root):
        lower = name.text.lower()
        meant = lower if lower in BUILT_IN else defined.get(lower, name.text)
        if name.text != meant and not blocks.name_at(name.origin.file or ""):
            message = f"OOD does not take {name.text} for {meant}, so it shows a bare text field."
            yield not_in_ood(name.origin, message, f"Write: {meant}")


def _field(field: Field, said: Node) -> Iterator[Diagnostic]:
    if field.name in _RESERVED:
        message = f"OOD refuses to launch with a field named {field.name}, a name of Ruby's own."
        yield not_in_ood(field.origin, message, "Rename it.")
    if (source := said.get("options_from")).value:
        fix = "List them under `options`."
        if built_in := _FILLED_BY_OOD.get(source.text):
            fix = f"List them under `options`, or use the field {built_in}."
        if field.name != built_in:
            message = f"OOD has no options_from, so {field.name} lacks those options."
            yield not_in_ood(source.origin, message, fix)
    widget = said.get("widget")
    spelt = widget.text.strip().lower()
    is_misspelt = spelt != widget.text and spelt in (*WIDGETS, *OTHER_WIDGETS)
    if is_misspelt or spelt in _LATER_WIDGETS:
        message = f"OOD has no widget {widget.text!r}, so the form fails to open."
        yield not_in_ood(widget.origin, message, f"Write: {field.widget}")
    elif field.widget == "file_attachments":
        message = f"OOD's file_attachments takes no files in an app, so {field.name} is nil."
        yield not_in_ood(widget.origin, message, "Use a path_selector.")
    elif field.name.startswith(VARIABLE) and field.widget != "text_field":
        message = f"OOD shows {field.name} as a text field, whatever its widget."
        fix = "Rename the field, and set the variable under `job_environment`."
        yield not_in_ood(widget.origin, message, fix)
    elif field.name in _ALWAYS_TYPED and widget.value and field.widget != "text_field":
        message = f"OOD shows {field.name} as a text field, whatever its widget."
        fix = "Rename the field, and set its key under `script`."
        yield not_in_ood(widget.origin, message, fix)


def _rules(field: Field, definition: Definition, app: App) -> Iterator[Diagnostic]:
    """Only the first of each kind, since a generated form may repeat one on every option."""
    scripts = b"".join(app.files[path].content for path in definition.form.scripts).lower()
    names, said = set(map(spelling, definition.nodes)), set()
    for _, rules in written_rules(field, definition.nodes[field.name]):
        for key, node in rules:
            lack = _lacking(spelling(key), field, names)
            in_script = spelling(key).removeprefix("data-").replace("-", "").encode()
            if lack and lack not in said and in_script not in scripts.replace(b"-", b""):
                said.add(lack)
                yield not_in_ood(node.origin, f"{key}: {lack[0]}", lack[1])


def _lacking(key: str, field: Field, names: set[str]) -> tuple[str, str] | None:
    """Why OOD does not follow this rule, and the cure."""
    effect = None if CONDITION.fullmatch(key) else EFFECT.fullmatch(key)
    kind, rest = effect.groups() if effect else ("", "")
    if kind == "show":
        return "OOD has no `show` rules.", "Use `hide` with `false`, and `hide_by_default`."
    if field.widget == "check_box":
        if kind != "hide":
            return "on a check box, OOD follows only `hide` rules.", "Use a select."
    elif field.widget != "select" or field.multiple:
        return "OOD follows rules only on a select of one choice.", "Use such a select."
    if kind not in ("", "min", "max") and "-for-" in rest and rest not in names:
        return "OOD takes -for-… only on `min` and `max`.", "Repeat the option with `option-for`."
    return None
