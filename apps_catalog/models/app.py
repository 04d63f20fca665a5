"""An app, and who may launch or edit it."""

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q

from apps_catalog.access.names import BLOCK_PREFIX
from apps_catalog.access.people import Account, portal_groups, unix_groups
from apps_catalog.access.roles import is_admin, is_author


class AppQuerySet(models.QuerySet["App"]):
    def launchable_by(self, user: Account) -> "AppQuerySet":
        """Published apps that this user may launch. A hidden app still opens by its link.

        So does one that cannot launch, for its owners and admins, who see its errors there.
        """
        apps = self.filter(current__isnull=False, retired=False, is_block=False)
        apps = apps.select_related("current")
        if not user.is_active:
            return apps.none()
        if is_admin(user):
            return apps
        names = portal_groups(user) | unix_groups(user)
        in_group = Exists(LaunchGroup.objects.filter(app=OuterRef("pk"), name__in=names))
        is_open = (Q(restricted=False) | in_group) & ~_cannot_launch()
        return apps.filter(is_open | _owned_by(user))

    def listed_for(self, user: Account) -> "AppQuerySet":
        return self.launchable_by(user).filter(~_cannot_launch(), hidden=False)

    def editable_by(self, user: Account) -> "AppQuerySet":
        if is_admin(user):
            return self.all()
        return self.filter(_owned_by(user)) if is_author(user) else self.none()


def _owned_by(user: Account) -> Exists:
    return Exists(App.objects.filter(pk=OuterRef("pk"), owners=user))


def _cannot_launch() -> Exists:
    failed = FailedTrial.objects.filter(app=OuterRef("pk"), digest=OuterRef("current__digest"))
    return Exists(failed)


class App(models.Model):
    """An entry of the catalog: an app or a block. What it does is in its versions."""

    slug = models.CharField(max_length=100, unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, help_text="Markdown.")
    category = models.CharField(max_length=200, blank=True)
    subcategory = models.CharField(max_length=200, blank=True)
    icon = models.CharField(
        max_length=200, blank=True, help_text="A file of the app, or a name such as fa://desktop."
    )
    current = models.ForeignKey(
        "AppVersion", models.SET_NULL, null=True, blank=True, related_name="+", editable=False
    )
    owners = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="apps", blank=True)
    restricted = models.BooleanField(
        default=False, help_text="Only its groups, its owners and admins may launch it."
    )
    pinned = models.BooleanField(default=False)
    hidden = models.BooleanField(default=False, help_text="Not listed; its link still works.")
    retired = models.BooleanField(default=False, help_text="Nobody can launch it any more.")
    notice = models.TextField(blank=True, help_text="Markdown, shown above the form.")
    drafts_have_site_access = models.BooleanField(
        default=False, help_text="Owners' templates run as themselves, in their own drafts."
    )
    # Where its versions are imported from; see apps_catalog.transfer.origins.
    source = models.TextField(default="studio", blank=True, editable=False)
    is_block = models.BooleanField(default=False, editable=False)
    held = models.BooleanField(
        default=False, help_text="Imports, syncs and blocks leave it alone. A restore sets this."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    # See `apps_catalog.transfer.sync`.
    synced_from = models.ForeignKey(
        "SyncSource", models.SET_NULL, null=True, related_name="apps", editable=False
    )
    synced_version = models.ForeignKey(
        "AppVersion", models.SET_NULL, null=True, related_name="+", editable=False
    )
    synced_folder = models.TextField(blank=True, editable=False)  # inside the repository
    left_source = models.BooleanField(default=False, editable=False)  # so a sync retired it

    objects = AppQuerySet.as_manager()

    class Meta:
        ordering = ["name", "slug"]

    def __str__(self) -> str:
        return self.name

    @property
    def block_name(self) -> str | None:
        """What forms call it, if it is a block."""
        return self.slug.removeprefix(BLOCK_PREFIX) if self.is_block else None

    @property
    def short_name(self) -> str:
        """As its folder is called in a source."""
        return f"blocks/{self.block_name}" if self.is_block else self.slug

    @property
    def launch_errors(self) -> list[str]:
        """Why its current version cannot launch, if an import found that it cannot."""
        digest = self.current and self.current.digest
        failed = (each for each in self.failed_trials.all() if each.digest == digest)
        return [line for each in failed for line in each.errors.splitlines()]

    def is_owned_by(self, user: Account) -> bool:
        return self.owners.filter(pk=user.pk).exists()

    def is_editable_by(self, user: Account) -> bool:
        return is_admin(user) or (is_author(user) and self.is_owned_by(user))


class LaunchGroup(models.Model):
    """A Unix or portal group whose members may launch a restricted app."""

    app = models.ForeignKey(App, models.CASCADE, related_name="launch_groups")
    name = models.CharField(max_length=150)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["app", "name"], name="one_launch_group")]

    def __str__(self) -> str:
        return self.name


class FailedTrial(models.Model):
    """Files that cannot launch. It goes by their digest, so it also holds for a restored copy."""

    app = models.ForeignKey(App, models.CASCADE, related_name="failed_trials")
    digest = models.CharField(max_length=64)
    errors = models.TextField()  # one to a line

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "digest"], name="one_failed_trial")]

    def __str__(self) -> str:
        return self.errors
