"""Sets of values that are kept in the app's folder with the arguments that they must give."""

import json

from apps_catalog import draft_files, drafts
from apps_catalog.engine import engine_app
from apps_catalog.people import surroundings_for
from apps_catalog.refusals import refusal
from apps_catalog.splicing.yaml_text import YamlText
from apps_catalog.studio.edits.edit import Edit
from slipway.app import App
from slipway.checks import examples
from slipway.diagnostics import Refused
from slipway.limits import Limits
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
    text = examples.with_example(_without(app, name), name, plan)
    draft_files.save_text(edit.draft, edit.revision, _path(app), text)
    edit.note = f"Saved “{name}” in {_path(app)}. Check runs it from now on."


def delete(edit: Edit) -> None:
    drafts.claim(edit.draft, edit.revision)
    app = engine_app(edit.draft, edit.user)
    if text := _without(app, edit["name"]):
        draft_files.save_text(edit.draft, edit.revision, _path(app), text)
    else:
        draft_files.delete(edit.draft, edit.revision, _path(app))


def _path(app: App) -> str:
    return app.find(examples.FILE, "examples.yaml") or examples.FILE


def _without(app: App, name: str) -> str:
    """The file's text without this example; none where no other is left."""
    names = [
        each.get("name").text for each in examples.read_examples(app, Limits.from_environment())
    ]
    if not set(names) - {name}:
        return ""
    file = YamlText(app.text(_path(app)), _path(app))
    if name in names:
        file.delete(("examples", names.index(name)))
    return file.text
