from django.db import models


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
