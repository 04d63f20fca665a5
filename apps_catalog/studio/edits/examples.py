"""Sets of values that are kept in the app's folder with the arguments that they must give."""

import json

from apps_catalog.access.people import surroundings_for
from apps_catalog.access.refusals import refusal
from apps_catalog.builder.uses import EXAMPLE_FILES
from apps_catalog.studio.edits.edit import Edit
from apps_catalog.text.yaml_edit.yaml_text import YamlText
from apps_catalog.versions import draft_files, drafts
from apps_catalog.versions.engine import engine_app
from slipway.checks import examples
from slipway.model.app import App
from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits
from slipway.planning import make_plan


def saved(app: App) -> list[tuple[str, str]]:
    """Each one's name, and its values as JSON. Check explains a file that cannot be read."""
    try:
        found = examples.read_examples(app, Limits.from_environment())
    except Refused:
        return []
    listed = []
    for each in found:
        cluster = {"cluster": name} if (name := each.get("cluster").text) else {}
        listed.append((each.get("name").text, json.dumps(examples.example_values(each) | cluster)))
    return listed


def save(edit: Edit) -> None:
    """It takes the place of an example of the same name."""
    if not (name := " ".join(edit["name"].split())):
        raise refusal("An example needs a name.")
    drafts.claim(edit.draft, edit.revision)
    app = engine_app(edit.draft, edit.user)
    plan = make_plan(app, edit.json("values", dict[str, str]), surroundings_for(edit.user))
    if not plan.launchable:
        errors = (found.message for found in plan.diagnostics if found.severity == "error")
        raise refusal(f"These values give no job. {next(errors, '')}", "Mend that first.")
    path, place = _path(app), _place(app, name)
    file = YamlText(app.text(path) if path in app.files else "", path)
    example = examples.example_of(name, plan)
    if place is None:
        if file.ends_with_block_list("examples"):
            file = YamlText(examples.with_example(file.text, name, plan), path)
        else:
            file.insert(("examples",), len(file.get(("examples",)) or ()), example)
        edit.note = f"Saved “{name}” in {path}. Check runs it from now on."
    else:
        for key, value in example.items():
            file.put(("examples", place, key), value)
        edit.note = f"Replaced “{name}” in {path}. Undo takes that back."
    draft_files.save_text(edit.draft, edit.revision, path, file.text)


def delete(edit: Edit) -> None:
    drafts.claim(edit.draft, edit.revision)
    app = engine_app(edit.draft, edit.user)
    if (place := _place(app, edit["name"])) is None:
        raise refusal(f"There is no example “{edit['name']}” any more.")
    file = YamlText(app.text(_path(app)), _path(app))
    file.remove_item(("examples",), place)
    if file.text.split() in (["examples:"], ["examples:", "[]"]):
        draft_files.delete(edit.draft, edit.revision, file.file)
    else:
        draft_files.save_text(edit.draft, edit.revision, file.file, file.text)


def _path(app: App) -> str:
    return app.find(*EXAMPLE_FILES) or examples.FILE


def _place(app: App, name: str) -> int | None:
    found = examples.read_examples(app, Limits.from_environment())
    return next((at for at, each in enumerate(found) if each.get("name").text == name), None)
