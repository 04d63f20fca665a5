"""The audit log."""

from apps_catalog.models import App, AuditEntry
from apps_catalog.people import Account


def record(
    actor: Account | None,
    action: str,
    subject: object = "",
    detail: str = "",
    *,
    app: App | None = None,
) -> AuditEntry:
    """`actor` is None on the command line. Never pass form values: they may hold a password."""
    return AuditEntry.objects.create(
        actor=actor,
        actor_name=actor.get_username() if actor else "command line",
        action=action,
        app=app,
        subject=str(subject or (app.slug if app else "")),
        detail=detail,
    )
