import pytest

from apps_catalog.transfer.imports import import_app
from portal.accounts.models import ApiToken
from portal.api import routes
from slipway.model.app import App, AppFile

FILES = {
    "manifest.yml": "name: Count\n",
    "form.yml": """\
cluster: batch
attributes:
  cores: {widget: number_field, value: 1, min: 1, max: 8}
  gpu: {widget: check_box}
form: [cores, gpu]
""",
    "submit.yml.j2": """\
script:
  native:
    - --ntasks={{ cores }}
{% if gpu %}
    - --gres=gpu:1
{% endif %}
""",
    "template/script.sh": "#!/bin/bash\nnproc\n",
}


@pytest.fixture
def app(db, tmp_path, monkeypatch):
    (tmp_path / "batch.yml").write_text("v2: {job: {adapter: slurm}}")
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(tmp_path))
    monkeypatch.setattr(routes, "_WAIT_FOR_JOB_SECONDS", 0)  # no worker runs here
    files = {path: AppFile(text.encode()) for path, text in FILES.items()}
    return import_app(App("count", files)).app


@pytest.fixture
def api(client, researcher):
    def call(method, route, body="", user=researcher, **headers):
        headers["Authorization"] = f"Bearer {ApiToken.issue(user, 'test')}"
        send = getattr(client, method.lower())
        return send(f"/api/v1/{route}", body, content_type="application/json", headers=headers)

    return call
