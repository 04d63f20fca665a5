from collections.abc import Iterator

from slipway.model.app import App
from slipway.model.diagnostics import Diagnostic, Replacement, nearest
from slipway.model.rule import Rule
from slipway.planning.form.definition import Definition
from slipway.planning.form.directives import spelling

_FORM = """\
attributes:
  node_type:
    widget: select
    options:
      - [Standard, std, data-max-%s: 28]
  auto_cores: {max: 48}
form: [node_type, auto_cores]
"""
RULE = Rule(
    "rule-names-no-field",
    "A `data-…` rule names a field that the form does not have, so it does nothing.",
    bad={
        "form.yml": _FORM % "auto-core",
        "submit.yml.erb": 'script:\n  native: [-C, "<%= node_type %>"]\n',
    },
    good={"form.yml": _FORM % "auto-cores"},
)


def find(app: App, definition: Definition) -> Iterator[Diagnostic]:
    form, form_list = definition.form, definition.form_list
    names = [spelling(name) for name in form.by_name]
    scripts = b"".join(app.files[path].content for path in form.scripts).lower().replace(b"-", b"")
    first_of_each = {stray.name: stray for stray in reversed(definition.directives.strays)}
    for stray in reversed(first_of_each.values()):
        key = spelling(stray.key).removeprefix("data-")
        read_as = "optionfor" if "option-for" in key else key.replace("-", "")
        if read_as.encode() in scripts:
            continue  # the app's own script gives it a meaning
        message = f"{stray.key} names no field of the form, so it does nothing."
        if any(f"{stray.name}-".startswith(f"{spelling(name)}-") for name in form_list.dropped):
            message = f"{stray.key} names a field that {form_list.file} leaves out of `form`."
            yield RULE.at(stray.origin, "note", f"{message} It does nothing in that sub-app.")
        elif stray.name in map(spelling, form.unlisted):
            yield RULE.at(stray.origin, "warning", message, f"List {stray.name} under `form`.")
        elif near := nearest(stray.name, names):
            fix = f"Write: {stray.key.replace(stray.name, near)}"
            yield RULE.at(stray.origin, "warning", message, fix, Replacement(stray.name, near))
        else:
            yield RULE.at(stray.origin, "warning", message, "Remove it, or add the field.")
