import re
from collections.abc import Iterator

from slipway.model.app import SUB_APP_FOLDER, language_of
from slipway.model.diagnostics import Diagnostic, Severity
from slipway.model.rule import Rule
from slipway.planning.review.reviewed import Reviewed

RULE = Rule(
    "dropped-field",
    "A sub-app's `form` list takes the place of the app's, so a field that it leaves out does not "
    "exist there. A template that tests the name before it uses it draws only a note.",
    bad={
        "form.yml": "attributes:\n  kind: big\nform: [bc_num_hours, kind]\n",
        "local/teaching.yml": "form: [bc_num_hours]\n",
        "submit.yml.erb": 'script:\n  native: [-C, "<%= kind %>"]\n',
    },
    good={"local/teaching.yml": "form: [bc_num_hours, kind]\n"},
)


def find(template: Reviewed) -> Iterator[Diagnostic]:
    form_list = template.form_list
    is_nil = template.role == "submit" and language_of(template.file) == "erb"
    for name in sorted(form_list.dropped):
        uses = [
            use
            for use in template.outline.uses
            if use.name == name and use.kind in ("read", "guarded")
        ]
        if not uses:
            continue
        is_guarded = any(use.kind == "guarded" for use in uses)
        is_for_others = _another_sub_app_names(template, name) and not _is_printed(template, name)
        severity: Severity = "note" if is_guarded or is_for_others else "warning"
        message = (
            f"The `form` list of {form_list.file} takes the place of that of {template.form.file} "
            f"and leaves out {name}, so it is {'nil' if is_nil else 'not defined'} in that sub-app."
        )
        fix = (
            f"Add {name} to the list in {form_list.file}. With a fixed value it stays off the page."
        )
        unguarded = next((use for use in uses if use.kind == "read"), uses[0])
        yield RULE.at(template.origin(unguarded), severity, message, fix)


def _another_sub_app_names(template: Reviewed, name: str) -> bool:
    word = re.compile(rb"\b%b\b" % re.escape(name.encode()))
    return any(
        word.search(file.content)
        for path, file in template.app.files.items()
        if path.startswith(f"{SUB_APP_FOLDER}/")
        and path not in (template.file, template.form_list.file)
    )


def _is_printed(template: Reviewed, name: str) -> bool:
    """Outside every condition, so in every sub-app."""
    outline = template.outline
    places = (flow.output for flow in outline.flows if flow.source == name)
    return any(not outline.outputs[at].blocks for at in places if at is not None)
