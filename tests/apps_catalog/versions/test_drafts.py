import pytest
from django.core.exceptions import PermissionDenied

from apps_catalog import builder
from apps_catalog.access.refusals import Conflict
from apps_catalog.models import App, AppVersion, Content
from apps_catalog.transfer import imports
from apps_catalog.versions import draft_files, drafts
from apps_catalog.versions.engine import engine_app, files_of, last_good_app
from slipway.model.diagnostics import Refused


def save(draft, path, text):
    draft_files.save_text(draft, draft.revision, path, text)


def names(version):
    return [field.name for field in version.fields.all()]


def test_text_and_rows_follow_each_other(draft):
    with builder.editing(draft, draft.revision) as app:
        app.form.add_field("gpu", {"widget": "check_box"}, before="cores")
    assert names(draft) == ["gpu", "cores"]
    assert b"  - gpu\n" in files_of(draft)["form.yml"].content

    save(draft, "form.yml", "form: [size]\nattributes: {size: {options: [[Big, 2]], min: 1}}")
    [field] = draft.fields.all()
    assert (field.options, field.attributes) == ([["Big", "2", {}]], {"min": 1})


def test_text_that_does_not_parse_is_kept_beside_the_last_good_form(draft, author, files):
    save(draft, "form.yml", "form: [cores")
    assert engine_app(draft, author).text("form.yml") == "form: [cores"
    assert draft.form_problem.startswith("form.yml:1")
    assert names(draft) == ["cores"]
    assert last_good_app(draft, author).files["form.yml"] == files["form.yml"]


def test_a_form_template_gets_a_picture_without_being_run(draft):
    save(draft, "form.yml.erb", "<% raise %>\nform: [a]\nattributes:\n  a: {label: <%= x %>}\n")
    assert [(field.name, field.label) for field in draft.fields.all()] == [("a", "…")]


def test_a_second_tab_cannot_overwrite_the_first(draft):
    other_tab = AppVersion.objects.get(pk=draft.pk)
    save(draft, "notes", "first")
    with pytest.raises(Conflict):
        save(other_tab, "notes", "second")
    assert files_of(draft)["notes"].content == b"first"


def test_undo_and_redo_walk_through_the_steps(draft):
    digests = [draft.digest]
    for step in (
        lambda: save(draft, "form.yml", "form: [memory]"),
        lambda: draft_files.rename(draft, draft.revision, "template/script.sh", "run.sh"),
        lambda: draft_files.set_executable(draft, draft.revision, "run.sh", False),
        lambda: draft_files.delete(draft, draft.revision, "manifest.yml"),
    ):
        step()
        digests.append(draft.digest)
    assert len(set(digests)) == 5
    for digest in digests[-2::-1]:
        drafts.undo(draft, draft.revision)
        assert draft.digest == digest
    assert names(draft) == ["cores"]
    for digest in digests[1:]:
        drafts.redo(draft, draft.revision)
        assert draft.digest == digest


def test_a_new_edit_ends_redo_and_frees_its_content(draft):
    save(draft, "notes", "dropped")
    drafts.undo(draft, draft.revision)
    save(draft, "notes", "kept")
    assert not drafts.can_redo(draft)
    assert b"dropped" not in [bytes(each.data) for each in Content.objects.all()]


def test_saving_keeps_line_ends_and_mode(draft):
    draft_files.add(draft, draft.revision, "a.sh", b"#!/bin/sh\r\n")
    save(draft, "a.sh", "#!/bin/sh\nls\n")
    file = files_of(draft)["a.sh"]
    assert (file.content, file.mode) == (b"#!/bin/sh\r\nls\r\n", 0o755)


@pytest.mark.parametrize("path", ["../x", "/x", "a//b", ".git/config", "form.yml/x", "template"])
def test_a_path_that_no_folder_could_hold_is_refused(draft, path):
    with pytest.raises(Refused):
        save(draft, path, "x")
    assert not drafts.can_undo(draft)


def test_a_session_keeps_a_frozen_copy(draft):
    copy = drafts.frozen(draft)
    assert drafts.frozen(draft) == copy
    save(draft, "notes", "later")
    assert "notes" not in files_of(copy)
    assert Content.objects.count() == 4


def test_a_draft_follows_a_folder(draft, make_folder):
    folder = make_folder("shell")
    assert not imports.follow_folder(draft, folder)
    (folder / "manifest.yml").rename(folder / "notes")
    assert imports.follow_folder(draft, folder)
    assert sorted(files_of(draft)) == ["form.yml", "notes", "template/script.sh"]


def test_only_owners_open_a_draft_and_only_authors_start_one(app, make_user, researcher):
    with pytest.raises(PermissionDenied):
        drafts.open_draft(app, make_user("other", "authors"))
    with pytest.raises(PermissionDenied):
        drafts.start(researcher, "mine", {})


def test_an_unpublished_app_takes_its_name_from_its_manifest_and_can_be_deleted(author):
    draft = drafts.start(author, "My app", {})
    with builder.editing(draft, draft.revision) as app:
        app.set_manifest(name="GPU: MATLAB")
    assert App.objects.get(slug="My-app").name == "GPU: MATLAB"
    drafts.abandon(draft.app, author)
    assert not App.objects.exists()


def test_the_engine_reads_no_file_twice(app, author, django_assert_num_queries):
    first = engine_app(app.current, author)
    with django_assert_num_queries(0):
        assert engine_app(app.current, author) is first


def test_deleting_an_app_frees_the_contents_that_no_other_holds(app, author, files):
    shared = set(Content.objects.all())
    draft = drafts.start(author, "trial", files)
    save(draft, "notes", "only in undo")
    save(draft, "notes", "in the draft")
    save(draft, "form.yml", "form: [size]")
    drafts.abandon(draft.app, author)
    assert set(Content.objects.all()) == shared
