"""No form password is in the bytes of the database's files, the data folder or a backup."""

import base64
import gzip
import re
from contextlib import suppress
from pathlib import Path

import pytest

from tests.services.waiting import wait_for

PASSWORD = "Tr0ub4dorHorse"
SPELLINGS = [PASSWORD.encode(), PASSWORD[::-1].encode(), base64.b64encode(PASSWORD.encode())[:16]]
APP = {
    "form.yml": "cluster: local\nform: [key]\nattributes:\n  key: {widget: password_field}\n",
    "submit.yml.erb": (
        "<% turned = key.reverse -%>\nbatch_connect: {before_script: echo <%= turned %>}\n"
        "script:\n  job_environment: {KEY: <%= key %>}\n"
    ),
    "template/script.sh.erb": (
        "#!/bin/bash\necho $KEY <%= [context.key].pack('m0') %> | tee result.txt\nexit 3\n"
    ),
}
# The rows of a failed, reported session and of a waiting one, as the first release stored them.
AS_FIRST_STORED = f"""
import uuid
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from portal.accounts.models import User
from portal.launch.chosen_app import ChosenApp
from apps_catalog.versions.engine import files_of
from portal.sessions.payload import Secrets, files_to_stage
from slipway.runners.this_user import ThisUser

user = User.objects.get(username="keeper")
chosen = ChosenApp.named(user, "vault", "")
plans = [chosen.plan({{"key": "{PASSWORD}"}}, str(uuid.uuid4())) for _ in range(2)]
ThisUser().stage(plans[0].folder, files_to_stage(plans[0], files_of(chosen.version), Secrets()))
call_command("migrate", "launches", "0001", verbosity=0)
models = MigrationLoader(connection).project_state(("launches", "0001_initial")).apps
rows = lambda name: models.get_model("launches", name).objects
said = "{PASSWORD} {PASSWORD[::-1]} refused"
for plan, state in zip(plans, ("failed", "submitting")):
    own = dict(id=plan.session_id, version_id=chosen.version.pk, stored_plan=plan.dumps())
    row = rows("Session").create(
        user_id=user.pk, cluster="local", folder=plan.folder, state=state, **own
    )
    if state == "failed":
        row.reason = row.end_of_log = said
        row.claimed_at = row.ended_at = row.created_at
        row.save()
        row.events.create(state=state, text=said)
        rows("Report").create(sender_id=user.pk, reason=said, log=said, **own)
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def portal(request, postgres, start_portal):
    is_postgres = request.param == "postgresql"
    environment = {"DATABASE_URL": postgres.url} if is_postgres else {}
    portal = start_portal(environment=environment, started=False)
    portal.postgres = postgres if is_postgres else None
    portal.import_app("vault", APP)
    return portal


def files_with_password(portal):
    portal.slipway("backup", backup := portal.folder / "backup.gz")
    paths = [*portal.data.rglob("*"), portal.folder / "serve.log"]
    if portal.postgres:
        portal.postgres.query("CHECKPOINT")
        [[folder]] = portal.postgres.query(
            "SELECT current_setting('data_directory') || '/base/' || oid"
            " FROM pg_database WHERE datname = current_database()"
        )
        paths += Path(folder).iterdir()
    contents = {backup.name: gzip.decompress(backup.read_bytes())}
    for path in filter(Path.is_file, paths):
        with suppress(FileNotFoundError):  # a message of the queue
            contents[path.name] = path.read_bytes()
    return [name for name, content in contents.items() if holds_password(content)]


def holds_password(content, depth=2):
    """A backup has Plans in base64, and a Plan has its files so."""
    if any(each in content for each in SPELLINGS):
        return True
    runs = re.findall(rb'"((?:[A-Za-z0-9+/]{4}){6,}[A-Za-z0-9+/=]{4})"', content) if depth else []
    return any(holds_password(base64.b64decode(run + b"=="), depth - 1) for run in runs)


def test_a_launch_and_its_report_leave_no_password(portal):
    portal.start()
    order = {"app": "vault", "values": {"key": PASSWORD}}
    session = portal.api("POST", "sessions", json=order).json()["id"]
    wait_for(lambda: portal.api("GET", f"sessions/{session}").json()["state"] == "failed")
    assert PASSWORD in (portal.sessions / session / "result.txt").read_text()
    http = portal.http()
    http.post(f"{portal.url}/sessions/{session}/report/").raise_for_status()
    assert "******** ********" in http.get(f"{portal.url}/sessions/reports/{session}/").text

    assert files_with_password(portal) == []


def test_an_upgrade_and_a_restore_take_the_passwords_out_of_older_rows(portal):
    portal.add_user("keeper")
    portal.slipway("manage", "shell", "--no-imports", "--command", AS_FIRST_STORED)
    assert len(files_with_password(portal)) > 1
    older = (portal.folder / "backup.gz").rename(portal.folder / "older.gz")
    [staged] = portal.sessions.iterdir()

    portal.slipway("migrate")
    assert files_with_password(portal) == []

    portal.start()
    [result] = wait_for(lambda: list(portal.sessions.glob("*/result.txt")))
    wait_for(lambda: PASSWORD in result.read_text())
    http = portal.http("keeper")
    assert "******** ******** refused" in http.get(f"{portal.url}/sessions/").text
    http.post(f"{portal.url}/sessions/{staged.name}/remove/").raise_for_status()
    assert not staged.exists()
    portal.stop()

    portal.slipway("restore", older, "--replace")
    assert files_with_password(portal) == []
