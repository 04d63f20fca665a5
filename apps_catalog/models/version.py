from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q

from apps_catalog.access.people import Account

# All that may still change once a version is no draft.
_GRANTS = {"site_access"}


class AppVersion(models.Model):
    """An app's files at one moment. Only a draft changes, and each author has their own."""

    class State(models.TextChoices):
        DRAFT = "draft"
        PUBLISHED = "published"
        FROZEN = "frozen", "Frozen copy of a draft"

    app = models.ForeignKey("App", models.CASCADE, related_name="versions")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    number = models.PositiveIntegerField(null=True, blank=True)  # published versions count from 1
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    based_on = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    revision = models.PositiveIntegerField(default=0)  # of a draft: goes up with every change
    ready_for_review = models.BooleanField(default=False)
    # It began as a copy of someone else's files, which neither an admin nor its author vouched for.
    holds_others_work = models.BooleanField(default=False)

    message = models.TextField(blank=True)
    publisher = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    published_by_admin = models.BooleanField(default=False)
    override_reason = models.TextField(blank=True, help_text="Why it was published with errors.")
    site_access = models.BooleanField(
        default=False, help_text="Its templates run as the user, outside the sandbox."
    )

    # Read from the files whenever they are stored, so that a list of apps needs none of them.
    digest = models.CharField(max_length=64, blank=True)
    sub_apps = models.JSONField(default=list, blank=True)  # names
    form_problem = models.TextField(blank=True)  # why the Field rows are older than the text
    last_good_form = models.ForeignKey(
        "Content", models.PROTECT, null=True, blank=True, related_name="forms"
    )
    # What an export needs besides the files: `folders` with their modes, and followed `links`.
    layout = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["app", "number"], name="one_version_per_number"),
            models.UniqueConstraint(
                fields=["app", "author"], condition=Q(state="draft"), name="one_draft_per_author"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.app.slug}, {self.label}"

    def save(self, *args: Any, update_fields: Iterable[str] | None = None, **kwargs: Any) -> None:
        if not (self._state.adding or self.is_draft or set(update_fields or "*") <= _GRANTS):
            raise ValueError(f"{self} cannot be changed. Publish a new version.")
        super().save(*args, update_fields=update_fields, **kwargs)

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_published(self) -> bool:
        return self.state == self.State.PUBLISHED

    @property
    def label(self) -> str:
        return f"version {self.number}" if self.is_published else "draft"

    def is_written_by(self, user: Account | None) -> bool:
        return user is not None and self.author_id == user.pk

    def is_trusted_by(self, user: Account | None) -> bool:
        return self.is_written_by(user) and not self.holds_others_work

    def scripts_reach(self, user: Account | None) -> bool:
        """Whether form.js and the scripts of view.html may run in this user's browser."""
        return self.published_by_admin or self.is_trusted_by(user)

    def has_site_access_for(self, user: Account) -> bool:
        if self.is_published:
            return self.site_access
        app = self.app
        return app.drafts_have_site_access and self.is_trusted_by(user) and app.is_owned_by(user)
