"""What publishing a block does to the apps that use it."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from apps_catalog.access.people import Account, surroundings_for
from apps_catalog.access.roles import is_admin
from apps_catalog.models import App, AppVersion
from apps_catalog.transfer.applying import has_scripts, in_lines
from apps_catalog.transfer.proposals import tester_for
from apps_catalog.versions import block_users, listing
from apps_catalog.versions.block_users import BlockUser, Fate
from apps_catalog.versions.engine import files_of
from slipway.checks.comparison import Comparison
from slipway.model.diagnostics import Diagnostic
from slipway.model.wording import listed


@dataclass(frozen=True)
class EffectOnApp:
    name: str  # blank for an app that the publisher may not know of
    fate: Fate
    comparisons: tuple[tuple[str, Comparison], ...] = ()
    errors: tuple[str, ...] = ()  # that its current version lacks
    loses: str = ""


def users_of(draft: AppVersion, publisher: Account) -> list[BlockUser]:
    changed = {draft.app.block_name or "": files_of(draft)}
    return block_users.users_of(changed, lambda app: app.is_editable_by(publisher))


def effect_on(user: BlockUser, publisher: Account) -> EffectOnApp:
    app = user.app
    if not (app.is_block or app.is_editable_by(publisher) or _may_launch(publisher, app)):
        return EffectOnApp("", user.fate)
    if user.fate == "held":
        return EffectOnApp(app.name, user.fate)
    with tester_for(surroundings_for(publisher).site) as tester:
        comparisons = tester.job_changes(*user.before_and_after)
        errors = in_lines(tester.new_errors(*user.before_and_after))
    loses = "" if is_admin(publisher) or user.fate == "draft" else _grants(user.version)
    return EffectOnApp(app.name, user.fate, comparisons, errors, loses)


def as_diagnostics(effects: Iterable[EffectOnApp]) -> list[Diagnostic]:
    """An app that only gets a draft stays as it is, so its errors stop nothing."""
    return [
        Diagnostic("breaks-an-app", "error", f"It would break {each.name}: {each.errors[0]}")
        for each in effects
        if each.errors and each.fate == "version"
    ]


@transaction.atomic
def pass_on(version: AppVersion, users: Iterable[BlockUser], publisher: Account) -> None:
    """Files that an earlier version had are a restore, which holds the block."""
    earlier = version.app.versions.filter(number__lt=(version.number or 0) - 1)
    if earlier.filter(digest=version.digest).exclude(digest=_before(version)).exists():
        listing.update(version.app, publisher, held=True)
    block_users.pass_on([version], users, publisher)


def _before(version: AppVersion) -> str:
    return version.based_on.digest if version.based_on else ""


def _may_launch(user: Account, app: App) -> bool:
    return App.objects.launchable_by(user).contains(app)


def _grants(version: AppVersion) -> str:
    scripts = version.published_by_admin and has_scripts(version)
    return listed(["site access"] * version.site_access + ["its scripts for the browser"] * scripts)
