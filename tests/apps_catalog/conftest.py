import random
import subprocess

import pytest

from apps_catalog.transfer import imports
from apps_catalog.versions import drafts
from slipway.model.app import App, AppFile
from slipway.planning import make_plan

FORM = "form:\n  - cores\nattributes:\n  cores:\n    widget: number_field\n    value: 2\n"


@pytest.fixture
def files():
    return {
        "manifest.yml": AppFile(b"name: Shell\ncategory: Tools\n"),
        "form.yml": AppFile(FORM.encode()),
        "template/script.sh": AppFile(b"#!/bin/bash\nsleep 1\n", 0o755),
    }


@pytest.fixture
def app(db, files, author):
    """Published, and owned by the author."""
    app = imports.import_app(App("shell", files)).app
    app.owners.add(author)
    return app


@pytest.fixture
def draft(app, author):
    return drafts.open_draft(app, author)


@pytest.fixture
def make_folder(tmp_path, files):
    def make(path):
        folder = tmp_path / path
        for name, file in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(file.content)
            (folder / name).chmod(file.mode)
        folder.chmod(0o755)
        return folder

    return make


@pytest.fixture
def repository(make_folder):
    folder = make_folder("shell.git")
    (folder / "noise").write_bytes(random.Random(0).randbytes(50_000))
    identity = ["-c", "user.name=author", "-c", "user.email=author@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", "-C", folder, *identity, *words], check=True)
    return folder


@pytest.fixture
def plan_of(engine):
    """The Plan that these files and values make, always in one folder. It must have no error."""

    def make(files, cluster="slurm", **values):
        app = App("app", files)
        plan = make_plan(app, values, engine.surroundings, cluster=cluster, session_id="s")
        assert plan.launchable, plan.diagnostics
        return plan

    return make
