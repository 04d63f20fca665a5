from django.conf import settings
from django.db import models

LAST_LAUNCH = ""


class SavedValues(models.Model):
    """A user's values for an app: a named preset, or those of their last launch."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    app = models.ForeignKey("apps_catalog.App", models.CASCADE, related_name="+")
    sub_app = models.CharField(max_length=255, blank=True)
    name = models.CharField(max_length=80, blank=True)  # blank for the last launch
    values = models.JSONField(default=dict)  # never a password
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "saved values"
        constraints = [
            models.UniqueConstraint(
                fields=["user", "app", "sub_app", "name"], name="one_preset_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name or "Last launch"
