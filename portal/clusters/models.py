"""What is kept about clusters, which themselves are described by files."""

import msgspec
from django.conf import settings
from django.db import models

from slipway.model.inventory import Standing


class Refreshed(models.Model):
    """A copy of a scheduler's answer. A failed refresh keeps the last good one."""

    due_at = models.FloatField(default=0)  # Unix time; moving it on claims the next refresh
    earliest_at = models.FloatField(default=0)  # how far a change on the cluster may move that up
    failure = models.TextField(blank=True)

    class Meta:
        abstract = True


class StoredInventory(Refreshed):
    cluster = models.CharField(max_length=255, primary_key=True)
    taken_at = models.FloatField(null=True)
    content = models.BinaryField(default=b"")  # an Inventory as JSON

    def __str__(self) -> str:
        return self.cluster


class StoredAccounts(Refreshed):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    cluster = models.CharField(max_length=255)
    accounts = models.JSONField(null=True)  # each with its QoS; null where there is no list

    class Meta:
        constraints = [models.UniqueConstraint("user", "cluster", name="accounts_once_per_cluster")]

    def __str__(self) -> str:
        return f"{self.user} on {self.cluster}"


class StoredStanding(Refreshed):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    cluster = models.CharField(max_length=255)
    content = models.BinaryField(default=b"null")  # a Standing as JSON
    changed_at = models.FloatField(default=0)  # when a job of theirs last came, started or went

    class Meta:
        constraints = [models.UniqueConstraint("user", "cluster", name="standing_once_per_cluster")]

    def __str__(self) -> str:
        return f"{self.user} on {self.cluster}"

    @property
    def standing(self) -> Standing | None:
        try:
            standing: Standing | None = msgspec.json.decode(self.content, type=Standing | None)
        except msgspec.DecodeError:  # another version's; the next refresh replaces it
            return None
        return standing


class StoredDryRun(models.Model):
    """A user's latest "Ask the scheduler"."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    asked_at = models.FloatField(default=0)
    accepted = models.BooleanField(null=True)  # null where the scheduler did not say
    must_wait = models.BooleanField(default=False)
    answer = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.answer
