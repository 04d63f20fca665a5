import json
import re
from html import unescape

import pytest

from apps_catalog.transfer.imports import import_app
from portal.sessions import actions
from slipway.model.app import App, AppFile

_CLUSTER = "v2:\n  metadata: {{title: {title}}}\n  job: {{adapter: {adapter}}}\n"
_FILES = {
    "manifest.yml": "name: Notebook\n",
    "template/script.sh": "true\n",
    "form.yml": """
cluster: alpha
form: [cores, note, secret, site]
attributes:
  cores: {widget: number_field, label: Cores, value: 2, min: 1, max: 8}
  note: {label: Note}
  secret: {widget: password_field, label: Secret}
  site: north
""",
    "submit.yml.j2": "script:\n  native:\n    - --cpus-per-task={{ cores }}\n",
}


@pytest.fixture(autouse=True)
def _clusters_and_no_worker(tmp_path, monkeypatch):
    folder = tmp_path / "clusters"
    folder.mkdir()
    (folder / "alpha.yml").write_text(_CLUSTER.format(title="Alpha", adapter="slurm"))
    (folder / "beta.yml").write_text(_CLUSTER.format(title="Beta", adapter="pbspro"))
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(folder))
    monkeypatch.setenv("SLIPWAY_LIMIT_PREVIEWS_PER_SECOND", "1000")  # tests are quicker than users
    wait = actions.wait_for_outcome
    monkeypatch.setattr(actions, "wait_for_outcome", lambda session, seconds: wait(session, 0))


@pytest.fixture
def publish(db):
    """Publishes a small app with these files in place of its own. None removes a file."""

    def publish(files=None, slug="notebook", **columns):
        texts = {**_FILES, **(files or {})}
        contents = {path: AppFile(text.encode()) for path, text in texts.items() if text}
        app = import_app(App(slug, contents)).app
        type(app).objects.filter(pk=app.pk).update(**columns)
        app.refresh_from_db()
        return app

    return publish


class OpenForm:
    """The Launch page, posting what its scripts would post."""

    def __init__(self, client, url):
        self._client = client
        response = client.get(url)
        assert response.status_code == 200
        self.html, self.plan = response.text, response.context["plan"]
        self.state = json.loads(response.context["state"])
        self.values, self.session_id = self.state["values"], self.plan.session_id
        self.changes = {}

    def preview(self, **values):
        return self._post("preview", values)

    def launch(self, extra=None, **values):
        return self._post("submit", values, extra)

    def body(self):
        named = {f"batch_connect_session_context[{k}]": v for k, v in self.values.items()}
        return {**named, "session_id": self.session_id}

    def _post(self, route, values, extra=None):
        self.values |= values
        known = self.state["known"]
        body = self.body() | {"receipt": self.state["receipt"], "known": json.dumps(known)}
        body |= {"changed": list(values), **(extra or {})}
        response = self._client.post(
            self.state["urls"][route], body, headers={"HX-Request": "true"}
        )
        if carried := re.search(r'id="form-changes"[^>]*>(.*)</div>$', response.text, re.DOTALL):
            self.changes = json.loads(unescape(carried[1]))
            self.values |= self.changes.get("values", {})
            self.state["receipt"] = self.changes["receipt"]
            known["fields"] |= self.changes["digests"]
            known["parts"] |= self.changes["parts"]
        return response


@pytest.fixture
def open_form(client, researcher):
    def open_form(query="", slug="notebook", user=researcher):
        client.force_login(user)
        return OpenForm(client, f"/apps/{slug}/{query}")

    return open_form
