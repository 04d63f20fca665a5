from apps_catalog.models.app import App, FailedTrial, LaunchGroup
from apps_catalog.models.audit_entry import AuditEntry
from apps_catalog.models.banner import Banner
from apps_catalog.models.field import Field
from apps_catalog.models.files import AppFile, Content, UndoEntry
from apps_catalog.models.git_host import GitHost
from apps_catalog.models.version import AppVersion

__all__ = [
    "App",
    "AppFile",
    "AppVersion",
    "AuditEntry",
    "Banner",
    "Content",
    "FailedTrial",
    "Field",
    "GitHost",
    "LaunchGroup",
    "UndoEntry",
]
