from django.db import models


class Content(models.Model):
    """The bytes of a file, stored once however many versions hold it."""

    digest = models.CharField(max_length=64, primary_key=True)  # SHA-256
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.digest[:12]


class _FileState(models.Model):
    path = models.CharField(max_length=1024)
    mode = models.PositiveSmallIntegerField(default=0o644)
    link = models.CharField(max_length=1024, blank=True)  # where a symbolic link points

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.path


class AppFile(_FileState):
    version = models.ForeignKey("AppVersion", models.CASCADE, related_name="files")
    content = models.ForeignKey(Content, models.PROTECT, related_name="files")

    class Meta:
        ordering = ["path"]
        constraints = [models.UniqueConstraint(fields=["version", "path"], name="one_per_path")]

    @property
    def executable(self) -> bool:
        return bool(self.mode & 0o100)


class UndoEntry(_FileState):
    """A file as it was on the other side of a step. Undo and redo swap it with the draft's."""

    draft = models.ForeignKey("AppVersion", models.CASCADE, related_name="undo_entries")
    step = models.PositiveIntegerField()
    undone = models.BooleanField(default=False)
    # None where the file did not exist.
    content = models.ForeignKey(Content, models.PROTECT, null=True, related_name="undo_entries")
    # Only for a step that changed which version the draft is based on: its number, or 0 for none.
    base_number = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "undo entries"
