"""Sessions with no job: the test writes their samples, and reads them as a worker would."""

import json
import time
import uuid
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from apps_catalog.transfer.imports import import_app
from portal.launch.chosen_app import ChosenApp
from portal.sessions import actions
from portal.sessions.models import Session
from portal.usage import reading
from slipway.model import session_files
from slipway.model.app import App, AppFile

GB = 1024**2  # in a sampler's kB
FILES = {
    "manifest.yml": "name: Solver\n",
    "template/script.sh": "true\n",
    "form.yml": """
cluster: alpha
form: [cores, memory, gpus, hours]
attributes:
  cores: {widget: number_field, label: Cores, value: 8, min: 1, max: 64}
  memory: {widget: number_field, label: Memory, value: 32, min: 1, max: 256}
  gpus: {widget: number_field, label: GPUs, value: 0, min: 0}
  hours: {widget: number_field, label: Hours, value: 4, min: 1}
""",
    "submit.yml.j2": """
script:
  native:
    - --time={{ hours }}:00:00
    - --cpus-per-task={{ cores }}
    - --mem={{ memory }}G
    - --gres=gpu:{{ gpus }}
""",
}


def write_samples(session, seconds=600, cores=1.0, memory=6, **changes):
    """Those of a steady job, with `memory` in GB."""
    load, size = round(100 * cores), round(memory * GB)
    samples = {
        "at": int(time.time()),
        "is_last": int(not session.is_live),
        "quiet": 0,
        "cpu": load,
        "peak_cpu": load,
        "memory": size,
        "peak_memory": size,
        "memory_limit": None,
        "memory_kills": 0,
        "gpu": None,
        "gpus": 0,
        "connections": 0,
        "points": [[seconds * 25 * n, seconds * load * n // 4, 0, size] for n in range(1, 5)],
    }
    Path(session.folder).mkdir(parents=True, exist_ok=True)
    Path(session.path(session_files.USAGE)).write_text(json.dumps(samples | changes))


class Runs:
    def __init__(self, user):
        self.user = user

    def publish(self, files=None):
        stored = {path: AppFile(text.encode()) for path, text in (FILES | (files or {})).items()}
        self.version = import_app(App("solver", stored)).version

    def start(self, user=None, **values):
        user = user or self.user
        plan = ChosenApp(user, self.version).plan(values, str(uuid.uuid4()))
        session = actions.launch(user, self.version, plan, values)
        started = timezone.now() - timedelta(minutes=10)
        facts = {"job_id": "1", "hosts": ["n1"], "started_at": started, "claimed_at": started}
        return self.change(session, state="running", **facts)

    def change(self, session, **columns):
        Session.objects.filter(pk=session.pk).update(**columns)
        return Session.objects.get(pk=session.pk)

    def end(self, session, state="completed", **columns):
        return self.change(session, state=state, ended_at=timezone.now(), **columns)

    def finished(self, values=None, end=None, **samples):
        session = self.end(self.start(**values or {}), **end or {})
        write_samples(session, **samples)
        self.read()
        return session

    def read(self):
        for cluster in reading.clusters_due():
            reading.read_due(cluster)


@pytest.fixture
def runs(client, researcher, tmp_path, monkeypatch):
    (tmp_path / "alpha.yml").write_text("v2: {job: {adapter: slurm}}")
    (tmp_path / "pool.yml").write_text("v2: {job: {adapter: htcondor}}")
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(tmp_path))
    monkeypatch.setenv("SLIPWAY_SESSIONS_ROOT", str(tmp_path / "sessions"))
    monkeypatch.setenv("SLIPWAY_LIMIT_PREVIEWS_PER_SECOND", "1000")  # tests are quicker than users
    client.force_login(researcher)
    runs = Runs(researcher)
    runs.publish()
    return runs


@pytest.fixture
def later(monkeypatch):
    """Moves the portal's clock on."""

    def move(**time):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**time))

    return move
