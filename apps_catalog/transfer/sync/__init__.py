"""Making the catalog match a source, all or nothing.

Everything slow comes first, and writes nothing. Then one transaction makes every change, and is
rolled back for a dry run or an error. So a dry run tells just what a sync does.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.db import transaction
from django.utils import timezone

from apps_catalog.models import App, SyncSource
from apps_catalog.transfer import applying, origins, sources
from apps_catalog.transfer.applying import Outcome, Publisher, in_lines
from apps_catalog.transfer.proposals import Proposal, propose
from apps_catalog.transfer.sync import catalog_file, changes
from apps_catalog.transfer.sync.catalog_file import Listing
from apps_catalog.transfer.sync.report import Action, Entry, SyncReport
from apps_catalog.versions import audit, listing
from slipway.checks.launchability import Launchability
from slipway.checks.report import Occurrence
from slipway.model.diagnostics import Refused
from slipway.model.site import Site

_ACTIONS: dict[applying.Result, Action] = {
    "new": "added",
    "updated": "changed",
    "unchanged": "unchanged",
    "not replaced": "left",
    "held": "held",
    "drafted": "drafted",
}
_HOW_TO_REPLACE = "Its name is taken. Sync once with --replace, or rename its folder."
_LOSES_GRANT = (
    "Its current version has site access, which a new version does not inherit. Grant it in "
    "catalog.yml from a trusted source, or withdraw it in Manage."
)


@dataclass(frozen=True)
class Order:
    source: str  # as an admin gave it
    actor: audit.Actor = None
    dry_run: bool = False
    replace: bool = False  # apps of the same name from other sources
    trust: bool | None = None  # None leaves it as an admin has set it
    replacing: frozenset[str] = frozenset()  # only these apps from other sources


def sync(order: Order, site: Site) -> SyncReport:
    report = SyncReport(sources.location_of(order.source), order.dry_run)
    try:
        _Sync(order, site, report).run()
    except Refused as refused:
        place = refused.diagnostic.place
        report.apps, report.errors = [], [f"{place}: {refused}" if place else str(refused)]
    if not order.dry_run:
        kept = SyncSource.objects.filter(location=report.source)
        kept.update(report=report.as_json(), finished_at=timezone.now())
    return report


class _Sync:
    def __init__(self, order: Order, site: Site, report: SyncReport) -> None:
        self._order, self._site, self._report = order, site, report
        self._source = sources.read(order.source)
        self._listings = catalog_file.read(self._source)
        trusted = SyncSource.objects.filter(location=report.source, trusted=True)
        report.trusted = trusted.exists() if order.trust is None else order.trust
        report.commit = commit = self._source.commit
        report.notes = [*self._source.notes, *map(_skipped, self._source.skipped)]
        report.errors = [f"{name} cannot be read." for name in self._source.unreadable]
        message = f"Sync from {report.source}"
        if commit and commit.has_local_changes:
            message += ", with changes that are not committed"
        elif commit:
            message = commit.message or message
        self._by = Publisher(order.actor, message, "sync", report.trusted, commit)

    def run(self) -> None:
        report, site = self._report, self._site
        proposals = propose(self._source, site, changes_only=True)
        taken = [each for each in proposals if not (each.is_held or self._clashes(each))]
        followers = applying.followers_of(taken, proposals, site, is_trusted=report.trusted)
        job_changes = changes.for_jobs(taken, followers, site) if self._order.dry_run else {}
        with transaction.atomic():
            kept = self._kept_source()
            outcomes = [self._take(each, kept) for each in proposals]
            report.apps += self._retire_leavers(proposals)
            passed_on = applying.pass_on(outcomes, followers, self._by)
            for follower, outcome in zip(followers, passed_on, strict=True):
                report.apps.append(_entry(outcome, in_lines(follower.new_errors)))
            transaction.set_rollback(self._order.dry_run or report.is_stopped)
        for entry in report.apps:
            entry.job_changes = job_changes.get(entry.name, [])

    def _kept_source(self) -> SyncSource:
        """Locked, so that two syncs of it take turns."""
        kept, _ = SyncSource.objects.select_for_update().get_or_create(location=self._report.source)
        if self._order.trust is not None:
            listing.set_trust(kept, self._order.actor, self._order.trust)
        if kept.trusted != self._report.trusted:
            self._report.errors.append("An admin has just changed the trust in it. Sync again.")
        return kept

    def _is_own(self, proposal: Proposal) -> bool:
        app, order = proposal.existing, self._order
        if not app or order.replace or app.short_name in order.replacing:
            return True
        if app.source == origins.UNKNOWN:  # or whoever can commit could take it, by a poll
            return self._report.trusted or order.actor is None
        return not proposal.is_from_elsewhere

    def _clashes(self, proposal: Proposal) -> bool:
        return not (self._is_own(proposal) or proposal.is_unchanged)

    def _take(self, proposal: Proposal, kept: SyncSource) -> Outcome:
        stoppers, notes, before = tuple[str, ...](), [], changes.settings_of(proposal.existing)
        said = self._listings.get(proposal.slug, Listing({}))
        is_own = self._is_own(proposal)
        if proposal.is_held and proposal.existing:
            outcome = applying.held(proposal.existing, is_harmless=True)
        elif self._clashes(proposal):
            outcome = applying.not_replaced(proposal)
            stoppers = (_HOW_TO_REPLACE,) * outcome.has_failed
        else:
            is_granted = is_own and said.grants_site_access(self._report.trusted)
            outcome = applying.apply(proposal, self._by, is_granted, takes_over=is_own)
            stoppers = _stoppers(proposal, outcome)
            if is_own:
                self._adopt(outcome.app, proposal, kept)
            notes += _about_scripts(outcome)
        if is_own and outcome.result != "not replaced":
            is_new, is_trusted = outcome.result == "new", self._report.trusted
            notes += said.apply(outcome.app, self._by.actor, is_trusted=is_trusted, is_new=is_new)
        entry = _entry(outcome, stoppers)
        after = changes.settings_of(outcome.app)
        changed = [f"{key}: {now}." for key, now in after.items() if before.get(key, "") != now]
        if changed and entry.action == "unchanged":
            entry.action = "changed"
        entry.notes += changed + notes
        self._report.apps.append(entry)
        return outcome

    def _adopt(self, app: App, proposal: Proposal, kept: SyncSource) -> None:
        app.synced_from, app.synced_version = kept, app.current
        app.synced_folder = str(PurePosixPath(self._source.folder, proposal.found.folder))
        app.save(update_fields=["synced_from", "synced_version", "synced_folder"])
        if app.left_source:
            listing.update(app, self._by.actor, retired=False)

    def _retire_leavers(self, proposals: Sequence[Proposal]) -> Iterator[Entry]:
        others = App.objects.filter(retired=False, current__isnull=False)
        for app in others.exclude(slug__in=[each.slug for each in proposals]):
            if not (self._source.apps and _came_from(app, self._report.source)):
                continue
            if app.held:
                yield _entry(applying.held(app, is_harmless=True), ())
                continue
            listing.update(app, self._by.actor, retired=True)
            App.objects.filter(pk=app.pk).update(left_source=True)
            yield Entry(app.short_name, "retired", app.current.number if app.current else None)


def _came_from(app: App, location: str) -> bool:
    if location.startswith("/") and app.source.startswith("/"):
        is_inside = Path(os.path.realpath(app.source)).is_relative_to(os.path.realpath(location))
        # A zip or a hidden folder that lies in this one is a source of its own.
        is_own = app.synced_from and app.synced_from.location == location
        return bool(is_own) or (is_inside and not (app.synced_from or os.path.lexists(app.source)))
    return origins.is_same(app.source, location)


def _stoppers(proposal: Proposal, outcome: Outcome) -> tuple[str, ...]:
    """The errors that the app's current version lacks."""
    earlier = proposal.existing and proposal.existing.current
    if outcome.result != "updated" or not (earlier and proposal.trial):
        return ()
    errors: Sequence[Occurrence] = ()
    if proposal.earlier_trial:
        errors = proposal.trial.errors_beyond(proposal.earlier_trial)
    if outcome.version.site_access:  # the trial had none, and its other errors may follow from that
        return in_lines([each for each in errors if each in proposal.trial.blocking])
    is_lost = earlier.site_access and _needs_site_access(proposal.trial)
    return in_lines(errors) + (_LOSES_GRANT,) * is_lost


def _needs_site_access(trial: Launchability) -> bool:
    return any(each.diagnostic.rule in applying.MET_BY_SITE_ACCESS for each in trial.others)


def _about_scripts(outcome: Outcome) -> list[str]:
    version = outcome.version
    if version.published_by_admin or not applying.has_scripts(version):
        return []
    return ["Its scripts for the browser do not run until an admin trusts this source."]


def _entry(outcome: Outcome, stoppers: Sequence[str]) -> Entry:
    app, action = outcome.app, _ACTIONS[outcome.result]
    # What is said of an app that goes in does not hold for one that stops the sync.
    notes = outcome.notes if not stoppers or action == "left" else ()
    number = app.current.number if app.current else None
    errors = list(stoppers or outcome.errors)
    return Entry(app.short_name, action, number, [], errors, bool(stoppers), list(notes))


def _skipped(folder: str) -> str:
    return f"{folder} was skipped, as it has no form and so is no interactive app."
