"""An app in the terms that Open OnDemand knows, asking one cluster for the same job."""

from dataclasses import replace

from apps_catalog.access.names import is_form
from apps_catalog.access.refusals import refusal
from apps_catalog.builder import AppText
from apps_catalog.transfer.export.ood import form, resources
from apps_catalog.transfer.export.ood.erb import to_erb
from slipway.model.app import SUB_APP_FOLDER, App, AppFile, language_of
from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory


def translate(app: App, cluster: Cluster, inventory: Inventory | None = None) -> dict[str, AppFile]:
    """The files for OOD. Raises `Refused`, naming the line that has no translation and why."""
    text = AppText(app.files)
    text.set_manifest(role="batch_connect")
    if not language_of(app.find_yaml("form") or ""):
        form.adapt(text, cluster, inventory)
    files = text.files()
    submit = app.find_yaml("submit")
    for path in sorted(app.files):
        if is_form(path) or path.startswith(f"{SUB_APP_FOLDER}/"):
            _check_is_no_jinja(path)
        elif path == submit or language_of(path) == "jinja":
            erb = to_erb(path, app.text(path), text) if language_of(path) == "jinja" else None
            if path == submit and resources.are_used(path, app.text(path), text, cluster):
                erb = resources.as_native(erb or app.text(path), text, cluster)
            if erb is not None:
                stem = path.rpartition(".")[0] if language_of(path) else path
                files[f"{stem}.erb"] = replace(files.pop(path), content=erb.encode())
    return files


def _check_is_no_jinja(path: str) -> None:
    if language_of(path) == "jinja":
        message = f"{path}:1 cannot be translated: its fields are known only once it has run."
        raise refusal(message, "Write the form as plain YAML.", path, 1)
