from django.db import models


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
