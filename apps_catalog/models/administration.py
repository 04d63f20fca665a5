"""What admins read and set: the audit log, the banner and the allowed git hosts."""

from django.conf import settings
from django.db import models


class AuditEntry(models.Model):
    """Who changed what. It keeps names, so it outlives the account and the app."""

    at = models.DateTimeField(auto_now_add=True, db_index=True)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    actor_name = models.CharField(max_length=200)
    action = models.CharField(max_length=100, db_index=True)
    app = models.ForeignKey(
        "App", models.SET_NULL, null=True, blank=True, related_name="audit_entries"
    )
    subject = models.TextField(blank=True)
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.actor_name}: {self.action} {self.subject}"


class Banner(models.Model):
    """The admins' message at the top of every page. There is at most one."""

    class Level(models.TextChoices):
        INFO = "info"
        WARNING = "warning"
        DANGER = "danger"

    text = models.TextField(help_text="Markdown.")
    level = models.CharField(max_length=10, choices=Level, default=Level.INFO)
    posted_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.text


class GitHost(models.Model):
    """A host that authors may import from. Admins may import from any."""

    name = models.CharField(
        max_length=255,
        unique=True,
        help_text="Such as git.example.org, with :PORT where the URL has one.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
