"""Publishing the apps of a source, or making drafts of them.

`proposals` finds the facts, `decide` says what to do about them, and `apply` does it.
"""

import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from django.db import transaction

from apps_catalog.access.names import slug_for
from apps_catalog.access.people import Account
from apps_catalog.access.refusals import Conflict, refusal
from apps_catalog.access.roles import is_admin
from apps_catalog.models import App, AppVersion, GitHost
from apps_catalog.transfer import origins, sources
from apps_catalog.transfer.proposals import Proposal, proposal_for
from apps_catalog.transfer.sources.repository import is_url
from apps_catalog.versions import audit, drafts, listing, publishing
from slipway.checks.launchability import Launchability
from slipway.checks.report import Occurrence
from slipway.model import app as engine
from slipway.model.wording import listed

Decision = Literal["publish", "cannot launch", "not replaced"]
Result = Literal["new", "updated", "unchanged", "not imported", "not replaced"]
_MOST_LINES = 10
_MET_BY_SITE_ACCESS = ("needs-site-access", "needs-read-only-path")


@dataclass(frozen=True)
class Outcome:
    app: App
    result: Result
    errors: tuple[str, ...] = ()  # why the source's app cannot launch
    notes: tuple[str, ...] = ()
    has_doubts: bool = False  # the trial found something that does not block, or was cut short

    @property
    def version(self) -> AppVersion:
        assert self.app.current
        return self.app.current

    @property
    def has_failed(self) -> bool:
        return bool(self.errors) or self.result == "not replaced"

    @property
    def summary(self) -> str:
        if self.result in ("not imported", "not replaced"):
            stays = self.app.current.label if self.app.current else "the draft"
            why = ", as it cannot launch" if self.errors else ""
            return f"{self.result}{why}; {stays} stays"
        return f"{self.result}, {self.version.label}{', cannot launch' if self.errors else ''}"


def fetch(url: str, user: Account) -> sources.Source:
    """A repository for someone in the browser, who may not name a path of this machine."""
    url = url.strip()
    if not is_url(url) or url.lower().startswith("file:"):
        raise refusal("This is not the URL of a git repository.", "Write it as https://HOST/PATH.")
    hosts = None if is_admin(user) else list(GitHost.objects.values_list("name", flat=True))
    return sources.read_git(url, hosts)


def decide(proposal: Proposal, replacing: Collection[str]) -> Decision:
    """`replacing` names the apps from other sources that the importer has agreed to replace."""
    if proposal.would_break:
        return "cannot launch"
    if proposal.needs_consent and proposal.slug not in replacing:
        return "not replaced"
    return "publish"


@transaction.atomic
def import_proposed(
    proposals: Iterable[Proposal],
    admin: Account | None,
    message: str,
    *,
    replacing: Collection[str] = (),
    site_access: bool = False,
) -> list[Outcome]:
    """An app that is left out holds back no other. `admin` is None on the command line."""
    outcomes = []
    for each in proposals:
        if (decision := decide(each, replacing)) == "publish":
            takes_over = not each.is_from_elsewhere or each.slug in replacing
            outcomes.append(apply(each, admin, message, site_access, takes_over=takes_over))
        else:
            outcomes.append(_left_alone(each, decision))
    return outcomes


def import_app(
    app: engine.App,
    admin: Account | None = None,
    message: str = "Import",
    origin: str = origins.UNKNOWN,
) -> Outcome:
    """Publishes an app that is known to be good, with no trial and no question."""
    return apply(
        proposal_for(sources.SourceApp(app, origin=origin), Launchability()), admin, message
    )


@transaction.atomic
def apply(
    proposal: Proposal,
    admin: Account | None,
    message: str,
    site_access: bool = False,
    *,
    takes_over: bool = True,
) -> Outcome:
    """Makes the proposed files current. With `takes_over`, their source becomes the app's."""
    found, notes = proposal.found, []
    app = _as_proposed(proposal)
    if app and app.current is None:
        notes.append(_move_aside(app, admin))
        app = None
    if app is None:
        app = App.objects.create(slug=proposal.slug, source=found.origin)
    elif takes_over:
        _set_source(app, admin, found.origin)
        if proposal.is_from_elsewhere and (owners := audit.names(app.owners.all())):
            notes.append(f"It keeps its owners, who can publish new versions: {owners}.")
    # A world-readable folder does not remove a restriction that an admin has set.
    if takes_over and found.groups is not None:
        listing.set_groups(app, admin, found.groups)
        notes.append(_who_may_launch(found.groups))
    version = previous = app.current
    if version is None or version.digest != found.app.digest:
        version = publishing.add_version(
            app,
            found.app.files,
            "import",
            author=admin,
            publisher=admin,
            message=message,
            published_by_admin=True,
            layout=found.layout,
        )
    if site_access:
        listing.set_site_access(version, admin, True)
    errors = _lines(proposal.trial.blocking)
    is_unproven = version == previous and not (errors or proposal.trial.reached_the_job)
    if is_unproven and (errors := tuple(app.launch_errors)):
        notes.append("An earlier import found that, and this one could not try it as far.")
    listing.set_launch_errors(version, errors)
    notes += _notes(proposal.trial, version, previous)
    if not takes_over:
        notes.append(f"It has these very files from {origins.in_words(app.source)}.")
    has_doubts = bool(proposal.trial.others) or not proposal.trial.is_complete
    result: Result = "unchanged" if version == previous else "updated" if previous else "new"
    return Outcome(app, result, errors, tuple(notes), has_doubts)


@transaction.atomic
def draft_source(source: sources.Source, author: Account, name: str = "") -> list[AppVersion]:
    """A draft of each app. One that the author may already edit gets the files as an undo step."""
    source.check_names()
    made = []
    for found in source.apps:
        slug = slug_for(name if name and len(source.apps) == 1 else found.app.name)
        if app := App.objects.editable_by(author).filter(slug=slug).first():
            draft = drafts.open_draft(app, author)
            drafts.replace_files(draft, draft.revision, found.app.files, found.layout)
        else:
            draft = drafts.start(author, slug, found.app.files, found.layout)
        made.append(draft)
    return made


def follow_folder(draft: AppVersion, folder: Path) -> bool:
    """Makes the draft equal to an app's folder, and says whether that changed it."""
    found, *others = sources.read_path(folder).apps
    if others:
        raise refusal(f"{folder} holds several apps.", "Name the folder of one.")
    draft.refresh_from_db()
    revision = draft.revision
    drafts.replace_files(draft, revision, found.app.files, found.layout)
    return draft.revision != revision


def _as_proposed(proposal: Proposal) -> App | None:
    """Locks the app. Raises `Conflict` if it has changed since it was proposed."""
    now = App.objects.select_for_update().filter(slug=proposal.slug).first()
    then = proposal.existing
    if (now and (now.pk, now.current_id)) != (then and (then.pk, then.current_id)):
        raise Conflict(f"{proposal.slug} has changed in the meantime.", "Import it again.")
    return now


def _set_source(app: App, admin: Account | None, origin: str) -> None:
    old, app.source = app.source, origin
    app.save(update_fields=["source"])
    if old != origins.UNKNOWN and not origins.is_same(old, origin):
        detail = f"{origins.in_words(old)} → {origins.in_words(origin)}"
        audit.record(admin, "set source", detail=detail, app=app)


def _move_aside(app: App, admin: Account | None) -> str:
    """Its owners keep their drafts and sessions, and gain no right to the imported app."""
    old = app.slug
    endings = itertools.chain(["draft"], (f"draft-{number}" for number in itertools.count(2)))
    slugs = (f"{old[:80]}-{ending}" for ending in endings)
    app.slug = next(slug for slug in slugs if not App.objects.filter(slug=slug).exists())
    app.save(update_fields=["slug"])
    audit.record(admin, "rename draft", detail=f"An import took the name {old}.", app=app)
    return f"The draft that had this name is now {app.slug}."


def _left_alone(proposal: Proposal, decision: Decision) -> Outcome:
    assert proposal.existing
    if decision == "not replaced":
        return Outcome(proposal.existing, "not replaced", notes=(proposal.clash,))
    errors = _lines(proposal.trial.blocking)
    if proposal.is_unchanged:
        note = "Researchers still get it, since an admin published it in spite of its errors."
        return Outcome(proposal.existing, "unchanged", errors, (note,))
    return Outcome(proposal.existing, "not imported", errors)


def _lines(found: Collection[Occurrence]) -> tuple[str, ...]:
    lines = [each.in_one_line for each in found]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"`slipway check` shows {len(lines) - _MOST_LINES} more."]
    return tuple(lines)


def _who_may_launch(groups: tuple[str, ...]) -> str:
    if not groups:
        return "Only its owner can read its folder, so only its owners and admins can launch it."
    members = f"members of {listed(list(groups), 'or')}"
    return f"Only {members} can read its folder, so only they, its owners and admins can launch it."


def _notes(trial: Launchability, version: AppVersion, previous: AppVersion | None) -> Iterator[str]:
    if trial.blocking:
        yield "Researchers do not get it until a version that can launch is published."
    if version.app.retired:
        yield "It is retired, so nobody can launch it. Its page in Manage changes that."
    elif version.app.hidden:
        yield "It is hidden, so the catalog does not list it. Its page in Manage changes that."
    if version.sub_apps:
        yield f"Sub-apps: {', '.join(version.sub_apps)}."
    if previous and previous != version and _was_made_in_the_studio(previous):
        yield f"It replaces changes made in the studio. History can restore {previous.label}."
    if previous and previous.site_access and not version.site_access:
        yield f"Version {previous.number} had site access; this one needs its own grant."
    others = list(trial.others)
    if version.site_access:
        others = [each for each in others if each.diagnostic.rule not in _MET_BY_SITE_ACCESS]
        if len(others) < len(trial.others):
            yield "What it does with site access was not tried, as an import uses the sandbox."
    yield from (f"Does not block: {line}" for line in _lines(others))
    yield from (f"Users are asked to change: {line}" for line in _lines(trial.to_change))
    if not trial.is_complete:
        yield "Not all of its values were tried. `slipway check` takes more time over them."


def _was_made_in_the_studio(version: AppVersion) -> bool:
    return version.app.audit_entries.filter(action="publish", subject=str(version)).exists()
