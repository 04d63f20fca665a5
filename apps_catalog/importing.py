"""Publishing the apps of a source, or making drafts of them."""

from dataclasses import dataclass, replace
from typing import Literal

from django.db import transaction

from apps_catalog import drafts, listing, publishing, sources
from apps_catalog.models import App, AppVersion, GitHost
from apps_catalog.names import slug_for
from apps_catalog.people import Account
from apps_catalog.refusals import refusal
from apps_catalog.roles import is_admin
from apps_catalog.sources.repository import is_url
from slipway import app as engine
from slipway.site import Site
from slipway.site_files import with_site_sub_apps


@dataclass(frozen=True)
class Outcome:
    app: App
    version: AppVersion
    result: Literal["new", "updated", "unchanged"]
    notes: tuple[str, ...] = ()


def fetch(url: str, user: Account) -> sources.Source:
    """A repository for someone in the browser, who may not name a path of this machine."""
    url = url.strip()
    if not is_url(url) or url.lower().startswith("file:"):
        raise refusal("This is not the URL of a git repository.", "Write it as https://HOST/PATH.")
    hosts = None if is_admin(user) else list(GitHost.objects.values_list("name", flat=True))
    return sources.read_git(url, hosts)


def for_site(source: sources.Source, site: Site) -> sources.Source:
    """Each app with the sub-apps that the site's settings hold for it."""
    apps = (replace(found, app=with_site_sub_apps(found.app, site)) for found in source.apps)
    return replace(source, apps=tuple(apps))


@transaction.atomic
def import_source(
    source: sources.Source, admin: Account | None, message: str, *, site_access: bool = False
) -> list[Outcome]:
    """Publishes every app or, if one is refused, none. `admin` is None on the command line."""
    _check_names(source)
    return [_import(found, admin, message, site_access) for found in source.apps]


def import_app(app: engine.App, admin: Account | None = None, message: str = "Import") -> Outcome:
    [outcome] = import_source(sources.Source((sources.Found(app),)), admin, message)
    return outcome


@transaction.atomic
def draft_source(source: sources.Source, author: Account, name: str = "") -> list[AppVersion]:
    """A draft of each app. One that the author may already edit gets the files as an undo step."""
    _check_names(source)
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


def _check_names(source: sources.Source) -> None:
    """Or the second would silently become the next version of the first."""
    taken: dict[str, str] = {}
    for found in source.apps if len(source.apps) > 1 else ():
        if (slug := slug_for(found.app.name)) in taken:
            message = f"The folders {taken[slug]!r} and {found.app.name!r} would both be {slug}."
            raise refusal(message, "Rename one of them.")
        taken[slug] = found.app.name


def _import(
    found: sources.Found, admin: Account | None, message: str, site_access: bool
) -> Outcome:
    app, _ = App.objects.get_or_create(slug=slug_for(found.app.name))
    if found.groups is not None:  # a folder that everyone reads lifts no admin's restriction
        listing.set_groups(app, admin, found.groups)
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
    notes = _notes(found, version, previous)
    if previous is None:
        return Outcome(app, version, "new", notes)
    return Outcome(app, version, "unchanged" if version == previous else "updated", notes)


def _notes(
    found: sources.Found, version: AppVersion, previous: AppVersion | None
) -> tuple[str, ...]:
    notes = []
    if found.groups is not None:
        who = f"the group {found.groups[0]}" if found.groups else "its owner"
        may = "that group, its owners and admins" if found.groups else "its owners and admins"
        notes.append(f"Only {who} can read its folder, so only {may} can launch it.")
    if version.sub_apps:
        notes.append(f"Sub-apps: {', '.join(version.sub_apps)}.")
    if version.form_problem:
        notes.append(f"Its form cannot be read: {version.form_problem}")
    if previous and previous.site_access and not version.site_access:
        notes.append(f"Version {previous.number} had site access; this one needs its own grant.")
    return tuple(notes)
