"""An upgrade mends the starter apps that nobody has changed, and no others."""

from dataclasses import replace

import pytest

from apps_catalog.models import App
from apps_catalog.transfer import imports, origins, starters
from apps_catalog.versions import draft_files, drafts, listing, publishing
from slipway.model.app import AppFile

pytestmark = pytest.mark.django_db
SHIPPED = starters.starter_apps()["matlab"]
EARLIER = replace(SHIPPED, files={**SHIPPED.files, "README.md": AppFile(b"An earlier release")})


@pytest.fixture
def matlab():
    return imports.import_app(EARLIER, None, "Comes with Slipway", origins.STARTER).app


def test_an_untouched_one_gets_one_new_version_and_keeps_its_settings(matlab, admin):
    listing.update(matlab, admin, name="MATLAB R2025a", hidden=True)
    listing.set_groups(matlab, admin, ["licensed"])
    assert starters.update_untouched() == [matlab]
    assert starters.update_untouched() == []
    app = App.objects.get()
    assert (app.current.number, app.current.digest) == (2, SHIPPED.digest)
    assert (app.name, app.hidden, app.restricted) == ("MATLAB R2025a", True, True)


def _publish(app, admin):
    draft = drafts.open_draft(app, admin)
    draft_files.upload(draft, draft.revision, "README.md", b"Ours")
    draft.refresh_from_db()
    publishing.publish(draft, draft.revision, admin, "Comes with Slipway", [])


def _go_back(app, admin):
    earlier = app.current
    starters.update_untouched()
    publishing.restore(earlier, admin)


CHOICES = {
    "published": _publish,
    "restored": _go_back,
    "imported": lambda app, admin: imports.import_app(EARLIER, origin="/srv/apps/matlab"),
    "retired": lambda app, admin: listing.update(app, admin, retired=True),
    "granted": lambda app, admin: listing.set_site_access(app.current, admin, True),
}


@pytest.mark.parametrize("choice", CHOICES)
def test_one_that_someone_has_decided_on_stays(matlab, admin, choice):
    CHOICES[choice](matlab, admin)
    chosen = App.objects.get().current
    assert starters.update_untouched() == []
    assert App.objects.get().current == chosen
