import pytest
from django.core.exceptions import PermissionDenied

from apps_catalog.access.refusals import Conflict
from apps_catalog.models import AuditEntry
from apps_catalog.versions import differences, draft_files, drafts, listing, publishing
from apps_catalog.versions.engine import engine_app, files_of
from slipway.model.diagnostics import Diagnostic, Refused

ERRORS = [Diagnostic("broken", "error", "It is broken.")]


def publish(draft, user, text="more", diagnostics=(), message="Say more", **options):
    draft_files.save_text(draft, draft.revision, "notes", text)
    return publishing.publish(draft, draft.revision, user, message, diagnostics, **options)


def test_a_version_records_who_and_why_and_never_changes(draft, author, admin):
    version = publish(draft, admin)
    assert (version.number, version.author, version.publisher) == (2, author, admin)
    assert draft.app.current == version and not drafts.has_changes(draft)
    assert AuditEntry.objects.filter(action="publish", detail="Say more", actor=admin).exists()
    with pytest.raises(ValueError, match="cannot be changed"):
        version.save()
    with pytest.raises(Conflict):
        draft_files.save_text(version, version.revision, "notes", "x")


def test_it_needs_a_message(draft, author):
    with pytest.raises(Refused, match="needs a message"):
        publish(draft, author, message=" ")


def test_only_an_admin_with_a_reason_overrides_errors(draft, author, admin):
    for user, reason in ((author, "Trust me"), (admin, "")):
        with pytest.raises(Refused, match="It is broken"):
            publish(draft, user, diagnostics=ERRORS, override_reason=reason)
    assert publish(draft, admin, "x", ERRORS, override_reason="Down").override_reason == "Down"


def test_a_new_app_needs_an_admin(author, files):
    with pytest.raises(PermissionDenied):
        publish(drafts.start(author, "new", files), author)


def test_an_admin_publishes_only_the_revision_that_was_reviewed(draft, admin):
    reviewed = draft.revision
    draft_files.save_text(draft, draft.revision, "form.js", "later()")
    with pytest.raises(Conflict):
        publishing.publish(draft, reviewed, admin, "Looks fine", [])


def test_two_authors_do_not_silently_replace_each_other(draft, author, admin):
    publish(drafts.open_draft(draft.app, admin), admin, "theirs")
    with pytest.raises(Conflict, match="Version 2, by admin"):
        publish(draft, author)
    assert publish(draft, author, replace_newer=True).number == 3


def test_starting_again_is_undone_together_with_the_version_it_took(draft, author, admin):
    theirs = drafts.open_draft(draft.app, admin)
    draft_files.save_text(theirs, theirs.revision, "theirs", "kept")
    second = publish(theirs, admin)
    draft_files.save_text(draft, draft.revision, "mine", "old")
    drafts.reset(draft, draft.revision)
    assert (draft.based_on, draft.digest) == (second, second.digest)

    drafts.undo(draft, draft.revision)
    assert "theirs" not in files_of(draft)
    with pytest.raises(Conflict, match="Version 2, by admin"):
        publishing.publish(draft, draft.revision, author, "Mine", [])

    drafts.redo(draft, draft.revision)
    draft_files.save_text(draft, draft.revision, "mine", "new")
    assert {"mine", "theirs"} <= files_of(publish(draft, author)).keys()


def test_undo_goes_back_to_a_draft_from_before_the_first_version(author, admin, files):
    draft = drafts.start(author, "new", files)
    theirs = drafts.open_draft(draft.app, admin)
    draft_files.save_text(theirs, theirs.revision, "theirs", "kept")
    publish(theirs, admin)
    drafts.reset(draft, draft.revision)
    drafts.undo(draft, draft.revision)
    with pytest.raises(Conflict, match="Version 1, by admin"):
        publish(draft, author)


def test_undo_after_publishing_stays_on_the_authors_own_version(draft, author):
    draft_files.save_text(draft, draft.revision, "mine", "text")
    publish(draft, author)
    drafts.undo(draft, draft.revision)
    assert publish(draft, author, "other").number == 3


def test_scripts_reach_others_only_after_an_admin_published(draft, author, admin, researcher):
    version = publish(draft, author)
    assert version.scripts_reach(author) and not version.scripts_reach(researcher)
    assert publish(draft, admin).scripts_reach(researcher)


def test_site_access_is_for_one_version_or_an_owners_own_draft(draft, author, admin):
    listing.set_site_access(draft.app.current, admin, True)
    assert engine_app(draft.app.current, author).site_access
    assert not engine_app(draft, author).site_access
    listing.update(draft.app, admin, drafts_have_site_access=True)
    assert engine_app(draft, author).site_access and not engine_app(draft, admin).site_access
    assert not engine_app(publish(draft, author), author).site_access


def test_restoring_adds_a_version_with_the_old_files(draft, author):
    first = draft.app.current
    second = publish(draft, author)
    restored = publishing.restore(first, author)
    assert (restored.number, restored.digest) == (3, first.digest)
    [change] = differences.between(second, restored)
    assert (change.path, change.kind, change.lines[-1]) == ("notes", "removed", "-more")


def test_an_admins_category_outlives_a_new_version(draft, admin):
    listing.update(draft.app, admin, category="Favourites")
    draft_files.save_text(draft, draft.revision, "manifest.yml", "name: Bash\ncategory: Tools")
    app = publish(draft, admin).app
    assert (app.name, app.category) == ("Bash", "Favourites")


@pytest.mark.parametrize("sign", ["\f", "\r", "\u2028"])
def test_a_review_shows_lines_that_were_joined_by_what_only_looks_like_a_break(draft, sign):
    draft_files.save_text(draft, draft.revision, "run.sh", "# first\ncheck\n")
    before = drafts.frozen(draft)
    draft_files.save_text(draft, draft.revision, "run.sh", f"# first{sign}check\n")
    [change] = differences.between(before, draft)
    assert change.lines[1:] == ("-# first", "-check", f"+# first{sign}check")
