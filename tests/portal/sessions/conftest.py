"""Sessions on a real Slurm, with the test in the worker's place: it calls the tasks itself."""

import uuid

import pytest

from apps_catalog.transfer.imports import import_app
from apps_catalog.versions.engine import engine_app
from portal.clusters.surroundings import surroundings_for
from portal.core.site import current_site
from portal.sessions import actions, tasks
from slipway.model.app import App, AppFile
from slipway.planning import make_plan
from tests.portal.sessions.sleeper import APP
from tests.services.programs import Programs
from tests.services.waiting import wait_for


class Launches:
    def __init__(self, user, clusters, programs):
        self.user, self.clusters, self.programs = user, clusters, programs

    def use(self, slurm, name="slurm"):
        (self.clusters / f"{name}.yml").write_text(self.programs.cluster_file(slurm))
        current_site.cache_clear()

    def publish(self, files=None):
        stored = {path: AppFile(text.encode()) for path, text in (APP | (files or {})).items()}
        return import_app(App("sleeper", stored)).version

    def plan(self, version, user=None, **values):
        user = user or self.user
        app, around = engine_app(version, user), surroundings_for(user)
        return make_plan(app, values, around, session_id=str(uuid.uuid4()))

    def launch(self, user=None, files=None, **values):
        version = self.publish(files)
        return actions.launch(
            user or self.user, version, self.plan(version, user, **values), values
        )

    def submit(self, *arguments, **values):
        session = self.launch(*arguments, **values)
        tasks.submit(session.cluster)
        session.refresh_from_db()
        return session

    def follow(self, session, state=None, until=None):
        """Does what the periodic tasks do, until the session has this state."""

        def arrived():
            for task in (tasks.poll, tasks.watch, tasks.stop):
                task(session.cluster)
            session.refresh_from_db()
            return until() if until else session.state == state

        wait_for(arrived, lambda: f"{state}; it is {session.state}: {session.reason}")
        return session


@pytest.fixture
def launches(researcher, slurm, tmp_path, monkeypatch):
    (tmp_path / "clusters").mkdir()
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(tmp_path / "clusters"))
    launches = Launches(researcher, tmp_path / "clusters", Programs(tmp_path / "bin"))
    launches.use(slurm)
    yield launches
    slurm.cancel_all()
