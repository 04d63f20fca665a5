from django.db import models


class Field(models.Model):
    """A field as form.yml describes it. `versions.store` writes these rows with the text."""

    version = models.ForeignKey("AppVersion", models.CASCADE, related_name="fields")
    name = models.TextField()
    position = models.PositiveIntegerField()
    row = models.PositiveIntegerField()  # fields with the same row stand side by side
    widget = models.TextField(blank=True)  # blank where form.yml leaves it to Slipway
    label = models.TextField(blank=True)
    default = models.TextField(blank=True)
    help = models.TextField(blank=True)
    fixed = models.BooleanField(default=False)
    options = models.JSONField(default=list, blank=True)  # each as [label, value, {data-…}]
    attributes = models.JSONField(default=dict, blank=True)  # all the others

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name
