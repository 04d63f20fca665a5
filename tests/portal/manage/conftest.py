import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from apps_catalog.models import AuditEntry
from apps_catalog.transfer.imports import import_app
from portal.sessions.models import Session
from slipway.model.app import App, AppFile


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


@pytest.fixture
def publish(db):
    def publish(slug="solver", form="form: []\n"):
        return import_app(App(slug, {"form.yml": AppFile(form.encode())})).version

    return publish


@pytest.fixture
def record_launch(researcher):
    def record(version, state="completed", days_ago=0):
        at = timezone.now() - timedelta(days=days_ago)
        Session.objects.create(
            id=uuid.uuid4(), user=researcher, version=version, state=state, created_at=at
        )

    return record


@pytest.fixture
def audited(admin):
    """What the audit log holds of the admin's own changes."""
    return lambda: set(AuditEntry.objects.filter(actor=admin).values_list("action", "detail"))
