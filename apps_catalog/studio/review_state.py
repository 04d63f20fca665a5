"""Where a draft stands with the admins, as the audit log has it."""

from apps_catalog.models import AppVersion, AuditEntry


def sent_back(draft: AppVersion) -> AuditEntry | None:
    """An admin's answer, which is the draft's message until it is sent again or published."""
    if draft.ready_for_review or not draft.message:
        return None
    answers = draft.app.audit_entries.filter(action="end review", detail=draft.message)
    return answers.exclude(actor=draft.author).first()


def has_changed_in_review(draft: AppVersion) -> bool:
    requests = draft.app.audit_entries.filter(action="ask for review", actor=draft.author)
    return draft.ready_for_review and not requests.filter(at__gte=draft.updated_at).exists()
