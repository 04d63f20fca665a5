"""The audit log."""

from collections.abc import Iterable, Set

from apps_catalog.access.people import Account
from apps_catalog.models import App, AuditEntry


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


def names(things: Iterable[object]) -> str:
    return ", ".join(sorted(map(str, things)))


def record_groups(
    actor: Account | None, user: Account, before: Set[str], after: Set[str], cause: str = ""
) -> None:
    """Who joined or left which groups, if anyone did. Roles are groups too."""
    changes = {"Joined": after - before, "Left": before - after}
    if said := [f"{verb} {names(groups)}." for verb, groups in changes.items() if groups]:
        record(actor, "changed a user's groups", user, " ".join([*said, cause]).strip())
