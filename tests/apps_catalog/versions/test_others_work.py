"""Copying someone's files into a draft does not make them the copier's own."""

import pytest

from apps_catalog.versions import draft_files, drafts, listing, publishing


@pytest.fixture
def app(app, admin):
    app.owners.add(admin)
    listing.update(app, admin, drafts_have_site_access=True)
    return app


def publish(draft, text="more"):
    draft_files.save_text(draft, draft.revision, "form.js", text)
    return publishing.publish(draft, draft.revision, draft.author, "Say more", [])


def rights(version, user):
    return version.scripts_reach(user), version.has_site_access_for(user)


def test_a_draft_of_a_version_that_an_admin_published_is_its_authors_own(draft, author):
    assert rights(draft, author) == (True, True)


def test_a_draft_of_an_unreviewed_version_runs_nothing_until_its_author_vouches(draft, admin):
    publish(draft)
    copy = drafts.open_draft(draft.app, admin)
    assert rights(copy, admin) == rights(drafts.frozen(copy), admin) == (False, False)
    drafts.vouch_for(copy)
    assert rights(copy, admin) == rights(drafts.frozen(copy), admin) == (True, True)


def test_nor_does_a_draft_that_follows_such_a_version(draft, admin):
    drafts.open_draft(draft.app, admin)
    publish(draft)
    assert rights(drafts.open_draft(draft.app, admin), admin) == (False, False)


def test_nor_does_a_copy_of_anothers_first_draft(author, admin, files):
    app = drafts.start(author, "new", files).app
    assert not drafts.open_draft(app, admin).scripts_reach(admin)


def test_restoring_an_unreviewed_version_does_not_let_its_scripts_in(draft, author, admin):
    first = publish(draft)
    publish(draft, "later")
    assert publishing.restore(first, author).scripts_reach(author)
    assert not publishing.restore(first, admin).scripts_reach(admin)


def test_an_owner_cannot_restore_site_access_that_was_withdrawn(draft, author, admin):
    first = draft.app.current
    listing.set_site_access(first, admin, True)
    publish(draft)
    listing.set_site_access(publishing.restore(first, author), admin, False)
    first.refresh_from_db()
    assert not publishing.restore(first, author).site_access
