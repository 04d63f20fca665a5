import re
from collections.abc import Iterator

from slipway.model import blocks
from slipway.model.app import SUB_APP_FOLDER, language_of
from slipway.model.diagnostics import Diagnostic, Severity, nearest
from slipway.model.rule import Rule
from slipway.planning.review.reviewed import Reviewed
from slipway.planning.review.rules.ruby import hyphen_in_name
from slipway.render.failures import did_you_mean
from slipway.render.outline import NameUse

RULE = Rule(
    "unknown-name",
    "A template uses a name that is not a field. Only names listed under `form` exist. In "
    "`submit.yml.erb` any other name is silently `nil`; elsewhere it is an error once it is "
    "reached. A name that the template tests before it uses it draws only a note.",
    bad={
        "form.yml": "attributes:\n  nodes: 2\nform: [nodes]\n",
        "submit.yml.erb": 'script:\n  native: ["--nodes=<%= node %>"]\n',
    },
    good={"submit.yml.erb": 'script:\n  native: ["--nodes=<%= nodes %>"]\n'},
)
_ALWAYS_THERE = ("cluster", "staged_root")


def find(template: Reviewed) -> Iterator[Diagnostic]:
    uses: dict[str, list[NameUse]] = {}
    explained = hyphen_in_name.names_explained(template)
    for use in template.outline.uses:
        if use.name in template.form_list.dropped or (use.name, use.line) in explained:
            continue
        is_known = use.name in template.form.by_name or use.name in _ALWAYS_THERE
        if use.kind in ("read", "guarded") and not is_known:
            uses.setdefault(use.name, []).append(use)
    for name, found in uses.items():
        if name.lower() in template.form.by_name or not _may_exist_elsewhere(template, name):
            yield _report(template, found[0], any(use.kind == "guarded" for use in found))


def _may_exist_elsewhere(template: Reviewed, name: str) -> bool:
    """In another sub-app, or under a condition of a generated form."""
    app, form = template.app, template.form
    files = [path for path in app.files if path.startswith(f"{SUB_APP_FOLDER}/")]
    if language_of(form.file) and name not in form.unlisted:
        files.append(form.file)
    files += (path for path in app.files if blocks.name_at(path) and _is_form_template(path))
    word = re.compile(rb"\b%b\b" % re.escape(name.encode()))
    return any(word.search(app.files[path].content) for path in files if path != template.file)


def _is_form_template(path: str) -> bool:
    return bool(language_of(path)) and "/form." in path.lower()


def _report(template: Reviewed, use: NameUse, is_guarded: bool) -> Diagnostic:
    is_nil = template.role == "submit" and language_of(template.file) == "erb"
    result = "so it is always nil" if is_nil else "so it is not defined"
    origin = template.origin(use)
    if (
        not is_nil
        and language_of(template.file) == "erb"
        and use.name.lower() in template.form.by_name
    ):
        lower = use.name.lower()
        message = f"context.{use.name} works here, but current Open OnDemand knows only {lower}."
        cure = template.replacement(use, use.name, lower)
        return RULE.at(origin, "warning", message, f"Write: context.{lower}", cure)
    if is_nil and use.name in ("context", "session"):
        message = f"A submit file has no `{use.name}`, {result}."
        fix = "Write a field's name alone. The session's folder is `staged_root`."
        return RULE.at(origin, "note" if is_guarded else "warning", message, fix)
    if use.name in template.form.unlisted:
        message = f"{use.name} is under `attributes` but not listed under `form`, {result}."
        fix = (
            f"Add {use.name} to the `form` list in {template.form_list.file or template.form.file}."
        )
        return RULE.at(origin, "warning", message, fix)
    message = f"{use.name} is not a field of the form, {result}."
    # A field that the template also uses is a sibling, such as min_cores and max_cores.
    named = {each.name for each in template.outline.uses} if is_guarded else set()
    if near := nearest(use.name, (name for name in template.form.by_name if name not in named)):
        cure = template.replacement(use, use.name, near) if near.isidentifier() else None
        return RULE.at(origin, "warning", message, did_you_mean(use.name, near), cure)
    # Code that the template loads may define the name.
    severity: Severity = "note" if is_guarded or template.outline.dynamic else "warning"
    return RULE.at(origin, severity, message, "Add it to the form, or take it out here.")
