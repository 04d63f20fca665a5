"""What importing a source would do to each of its apps. Nothing here writes to the catalog."""

from contextlib import closing
from dataclasses import dataclass, replace

from django.conf import settings

from apps_catalog.access.names import slug_for
from apps_catalog.models import App
from apps_catalog.transfer import origins, sources
from slipway.checks.launchability import Launchability, Tester
from slipway.model.site import Site
from slipway.model.wording import listed
from slipway.schedulers.registry import without_local_clusters
from slipway.site_files import with_site_sub_apps


@dataclass(frozen=True)
class Proposal:
    """One app of a source, beside the catalog's app of that name as it was when it was proposed."""

    found: sources.SourceApp
    existing: App | None
    trial: Launchability

    @property
    def slug(self) -> str:
        return slug_for(self.found.app.name)

    @property
    def is_unchanged(self) -> bool:
        current = self.existing and self.existing.current
        return bool(current and current.digest == self.found.app.digest)

    @property
    def is_from_elsewhere(self) -> bool:
        """Whether the name belongs to an app from another source."""
        if not (app := self.existing) or app.source == origins.UNKNOWN:
            return False
        return not origins.is_same(app.source, self.found.origin)

    @property
    def would_break(self) -> bool:
        """Whether researchers would lose an app that may work.

        An unchanged app is broken already, unless an admin has overridden its errors.
        """
        if not (self.trial.blocking and self.existing) or self.existing.launch_errors:
            return False
        current = self.existing.current
        return not self.is_unchanged or bool(current and current.override_reason)

    @property
    def needs_consent(self) -> bool:
        return self.is_from_elsewhere and not (self.is_unchanged or self.would_break)

    @property
    def clash(self) -> str:
        """Whose name it is, and what replacing that app does."""
        if not (app := self.existing):
            return ""
        owners = listed(sorted(owner.get_username() for owner in app.owners.all()))
        if app.current is None:
            return (
                f"{app.slug} is an unpublished draft{owners and f' by {owners}'}. Replacing it "
                "keeps the draft under another name. Its owners will not own the imported app."
            )
        return (
            f"{app.slug} comes from {origins.in_words(app.source)}. Replacing it keeps "
            f"{app.current.label} in its history"
            + (f", and {owners} can still publish new versions." if owners else ".")
        )


def propose(source: sources.Source, site: Site) -> list[Proposal]:
    """Each app gets the sub-apps that the site holds for it, and is tried in the sandbox."""
    source.check_names()
    if settings.SLIPWAY_SITE:
        site = without_local_clusters(site)
    proposals = []
    for found in source.apps:
        app = with_site_sub_apps(found.app, site)
        with closing(Tester(site)) as tester:
            trial = tester.test(replace(app, name=slug_for(app.name)))
        proposals.append(proposal_for(replace(found, app=app), trial))
    return proposals


def proposal_for(found: sources.SourceApp, trial: Launchability) -> Proposal:
    same_name = App.objects.filter(slug=slug_for(found.app.name))
    return Proposal(found, same_name.select_related("current").first(), trial)
