"""The apps that are measured: those of bench/apps/, made-up big ones, and public ones."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from apps_catalog.models import AppVersion
from apps_catalog.transfer.imports import import_app
from bench.run import LeftOut, Run
from slipway.app_folder import read_app
from slipway.model.app import App, AppFile
from slipway.model.limits import Limits

APPS = Path(__file__).parent / "apps"


def own_app(name: str) -> App:
    return read_app(APPS / name, Limits())


def publish(app: App, slug: str | None = None) -> AppVersion:
    return import_app(replace(app, name=slug or app.name)).version


def with_more_fields(attributes: Mapping[str, Any]) -> App:
    """The ERB app with these fields as well, each of which its script prints."""
    app, script = own_app("erb"), "template/script.sh.erb"
    form = yaml.safe_load(app.text("form.yml"))
    form["form"] += list(attributes)
    form["attributes"] |= attributes
    printed = "".join(f"echo <%= context.{name}.to_s.shellescape %>\n" for name in attributes)
    changed = {
        "form.yml": AppFile(yaml.safe_dump(form).encode()),
        script: AppFile((app.text(script) + printed).encode(), 0o755),
    }
    return App(app.name, {**app.files, **changed})


def with_fields(count: int) -> App:
    """`count` in all: numbers, check boxes, selects and text in turn."""
    kinds: list[dict[str, Any]] = [
        {"widget": "number_field", "value": 2, "min": 1, "max": 64},
        {"widget": "check_box"},
        {"widget": "select", "options": ["small", "medium", "large"]},
        {"widget": "text_field", "value": "none"},
    ]
    usual = len(yaml.safe_load(own_app("erb").text("form.yml"))["form"])
    return with_more_fields(
        {f"setting_{n}": {**kinds[n % len(kinds)]} for n in range(count - usual)}
    )


def with_options(count: int) -> App:
    options = [[f"Data set {number}", f"set-{number}"] for number in range(count)]
    return with_more_fields({"data_set": {"widget": "select", "options": options}})


def public_apps(run: Run) -> list[Path]:
    if not run.options.apps:
        raise LeftOut("public apps, which need --apps DIR")
    forms = (path for name in ("form.yml", "form.yml.erb") for path in run.options.apps.rglob(name))
    if not (folders := sorted({path.parent for path in forms})):
        raise LeftOut(f"public apps, as {run.options.apps} holds no form.yml")
    return folders[: run.count(len(folders))]
