from collections.abc import Iterator

from slipway.app import App, language_of
from slipway.checks.templates import fields_named
from slipway.diagnostics import Diagnostic
from slipway.form.built_in import BUILT_IN
from slipway.form.definition import Definition
from slipway.jobscript.files import CONTEXT
from slipway.rule import Rule
from slipway.submit.staging import template_folder
from slipway.submit.submit_file import submit_paths
from slipway.surroundings import Surroundings

RULE = Rule(
    "field-affects-nothing",
    "The form asks for a value that no template, script or dynamic rule uses.",
    bad={
        "form.yml": "attributes:\n  tier: {widget: select, options: [low, high]}\nform: [tier]\n",
        "submit.yml.erb": "script:\n  qos: low\n",
    },
    good={"submit.yml.erb": "script:\n  qos: <%= tier %>\n"},
)


def find(app: App, definition: Definition, surroundings: Surroundings) -> Iterator[Diagnostic]:
    directives = definition.directives
    used = {"cluster", *BUILT_IN, *directives.effects}
    used |= {effect.only_if[0] for _, effect in directives.all_effects() if effect.only_if}
    for by_option in directives.conditions.values():
        used |= {each.field for conditions in by_option.values() for each in conditions}

    submit, folder = submit_paths(app, definition.root), template_folder(app)
    for path in filter(language_of, [*submit, *folder.templates]):
        named = fields_named(app, path, "submit" if path in submit else "template", surroundings)
        if named is None or CONTEXT.encode() in app.files[path].content:
            return  # it may read any field
        used |= named
    # Scripts, cards and partials are not parsed: naming a field is enough.
    others = b"\n".join(
        file.content
        for path, file in app.files.items()
        if path in definition.form.scripts
        or (language_of(path) and path not in (*submit, *folder.templates, definition.form.file))
        or (path.lower().startswith("template/") and CONTEXT.encode() in file.content)
    )
    for field in definition.form.fields:
        is_asked = not (field.fixed or field.readonly or field.widget == "hidden_field")
        is_for_people = field.display or (field.widget == "check_box" and field.required)
        is_used = field.name in used or field.name.encode() in others
        if is_asked and not is_for_people and not is_used:
            yield RULE.at(
                field.origin,
                "warning",
                f"Nothing uses {field.name}, so the user's choice has no effect on the job.",
                "Use it in the submit file or a script, or take it out of `form`.",
            )
