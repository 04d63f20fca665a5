"""Many running sessions, written straight to the database."""

import uuid

from django.utils import timezone

from apps_catalog.models import AppVersion
from portal.accounts.models import User
from portal.sessions.models import Session, State

SESSIONS_PER_USER = 10


def grow_to(total: int, version: AppVersion, cluster: str = "slurm") -> list[Session]:
    """All of the cluster's, after adding those that are missing. The first user is researcher0."""
    sessions: list[Session] = []
    there = Session.objects.filter(cluster=cluster)
    for number in range(there.count(), total):
        if not sessions or number % SESSIONS_PER_USER == 0:
            user, _ = User.objects.get_or_create(
                username=f"researcher{number // SESSIONS_PER_USER}"
            )
        session_id, now = uuid.uuid4(), timezone.now()
        sessions.append(
            Session(
                id=session_id,
                user=user,
                version=version,
                stored_plan=bytes(8000),  # as large as a real one; no list or poll reads it
                title=version.app.name,
                cluster=cluster,
                folder=f"/sessions/{session_id}",
                state=State.RUNNING,
                job_id=str(number + 1),
                attempted_at=now,
                ready_at=now,
            )
        )
    Session.objects.bulk_create(sessions, batch_size=500)
    return list(there.without_plans())
