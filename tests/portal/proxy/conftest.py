"""The real proxy under uvicorn, in a thread, on the test database. Sessions have no job."""

import socket
import threading
import uuid
from pathlib import Path

import pytest
import requests
import uvicorn
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from websockets.sync.client import connect

from apps_catalog.transfer.imports import import_app
from apps_catalog.versions.engine import engine_app
from portal.clusters.surroundings import surroundings_for
from portal.proxy.server import gate
from portal.proxy.server.asgi import application
from portal.sessions.models import Session, State
from slipway.model.app import App, AppFile
from slipway.planning import make_plan
from tests.portal.proxy.web_app import WebApp
from tests.services.folders import write_files
from tests.services.waiting import wait_for

PORTAL = "http://testserver"
CLUSTER = "v2: {job: {adapter: slurm}, login: {host: login.example.org}}"


class Visitor:
    """One signed-in browser: Django's client for the portal, and `requests` for the proxy."""

    def __init__(self, user, proxy):
        self.proxy, self.portal, self.http = proxy, Client(), requests.Session()
        self.portal.force_login(user)

    def ticket(self, session):
        return self.portal.get(reverse("connect:open", args=[session.id])).context["ticket"]

    def enter(self, ticket, origin=PORTAL):
        return self.send(
            "/slipway/enter", "POST", data={"ticket": ticket}, headers={"Origin": origin}
        )

    def connect(self, session):
        assert self.enter(self.ticket(session)).status_code == 303
        return self

    def send(self, path, method="GET", **options):
        url = self.proxy + path
        return self.http.request(method, url, allow_redirects=False, timeout=60, **options)

    def socket(self, path, **options):
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        options = {"origin": self.proxy, "additional_headers": {"Cookie": cookies}, **options}
        url = self.proxy.replace("http", "ws") + path
        return connect(url, max_size=None, proxy=None, **{"open_timeout": 60, **options})


@pytest.fixture(scope="module")
def _server():
    listener = socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config(
        application, log_config=None, proxy_headers=False, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gate, "_SECONDS", 0.05)
        thread.start()
        wait_for(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join(60)


@pytest.fixture
def clusters(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(tmp_path / "clusters"))
    return write_files(tmp_path / "clusters", {"slurm.yml": CLUSTER})


@pytest.fixture
def proxy(_server, transactional_db, settings, clusters):
    settings.SLIPWAY_PROXY_ORIGIN = _server
    return _server


@pytest.fixture
def visitor(proxy):
    return lambda user: Visitor(user, proxy)


@pytest.fixture
def web_app():
    app = WebApp()
    yield app
    app.close()


@pytest.fixture
def make_session(proxy, researcher):
    def make(connection, files=None, user=researcher, **columns):
        texts = {"form.yml": "cluster: slurm\nform: []\n", **(files or {})}
        stored = {path: AppFile(text.encode()) for path, text in texts.items()}
        version = import_app(App("example", stored)).version
        app, around = engine_app(version, user), surroundings_for(user)
        plan = make_plan(app, {}, around, session_id=str(uuid.uuid4()))
        write_files(Path(plan.folder), {"connection.yml": connection})
        usual = {"template": "basic", "state": State.RUNNING, "hosts": ["localhost"]}
        return Session.objects.create(
            id=plan.session_id,
            user=user,
            version=version,
            stored_plan=plan.dumps(),
            title="Example",
            cluster="slurm",
            folder=plan.folder,
            ready_at=timezone.now(),
            **usual | columns,
        )

    return make


@pytest.fixture
def session(make_session, web_app):
    return make_session(f"host: localhost\nport: {web_app.port}\npassword: hunter2\n")


@pytest.fixture
def owner(visitor, researcher, session):
    """The session's owner, after Connect."""
    return visitor(researcher).connect(session)


@pytest.fixture
def node(web_app):
    return f"/node/localhost/{web_app.port}"


@pytest.fixture
def rnode(web_app):
    return f"/rnode/localhost/{web_app.port}"
