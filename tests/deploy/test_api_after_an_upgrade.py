"""Tokens and idempotency keys outlast an upgrade, and a restore with a new secret key."""

import hashlib
from uuid import UUID

import pytest
import requests
from django.utils.crypto import salted_hmac

OLD_KEY, TOKEN = "the first secret key", "slipway_from-before-lifetimes"
FIRST_ROWS = f"""
from django.db import connection
from django.db.migrations.loader import MigrationLoader
apps = MigrationLoader(connection).project_state(("accounts", "0001_initial")).apps
user = apps.get_model("accounts", "User").objects.create(pk=7, username="old", unix_name="old")
apps.get_model("accounts", "ApiToken").objects.create(
    user=user, name="old", digest="{hashlib.sha256(TOKEN.encode()).hexdigest()}"
)
"""


def _launch(portal):
    headers = {"Authorization": f"Bearer {TOKEN}", "Idempotency-Key": "nightly"}
    url = f"{portal.url}/api/v1/sessions"
    answer = requests.post(url, json={"app": "gpu-check"}, headers=headers, timeout=60)
    return answer.status_code, answer.json().get("id")


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_an_old_token_and_key_give_the_same_session_throughout(database, postgres, start_portal):
    environment = {"DATABASE_URL": postgres.url} if database == "postgresql" else {}
    portal = start_portal(environment=environment | {"SLIPWAY_SECRET_KEY": OLD_KEY}, started=False)
    portal.slipway("manage", "migrate", "accounts", "0001")
    portal.slipway("manage", "shell", "--no-imports", "--command", FIRST_ROWS)
    digest = salted_hmac("idempotency-key", "7:nightly", OLD_KEY, algorithm="sha256").digest()
    id_before = str(UUID(bytes=digest[:16], version=4))

    portal.slipway("migrate", "--starter-apps")
    assert _launch(portal.start()) == (201, id_before)

    portal.slipway("backup", backup := portal.folder / "backup.gz")
    portal.stop()
    portal.environment["SLIPWAY_SECRET_KEY"] = "another secret key"
    portal.slipway("restore", backup, "--replace")
    assert _launch(portal.start()) == (200, id_before)
