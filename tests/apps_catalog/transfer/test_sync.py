"""`slipway sync` makes the catalog match a source, all or nothing."""

import shutil
import subprocess

import pytest

from apps_catalog.models import App, AppVersion, AuditEntry, SyncSource
from apps_catalog.transfer import imports, sources
from apps_catalog.transfer.export.patch import patch_of
from apps_catalog.transfer.proposals import propose
from apps_catalog.transfer.sync import Order, sync
from apps_catalog.versions import draft_files, drafts, listing, publishing
from apps_catalog.versions.engine import files_of
from tests.services.folders import write_files
from tests.services.planning import app_with

pytestmark = [pytest.mark.django_db, pytest.mark.slow]
FORM = "cluster: slurm\nform: [block: site]\n"
BLOCK = {"blocks/site/form.yml": "form: []", "blocks/site/submit.yml": "script: {queue_name: old}"}
RENAMED = {"blocks/site/submit.yml": "script: {queue_name: new}"}
BROKEN = "script: {qos: <% if %>}"


class Repository:
    def __init__(self, folder, site):
        self.folder, self.site = folder, site
        folder.mkdir()
        self.git("init", "-q")

    def git(self, *words, **options):
        identity = ["-c", "user.name=author", "-c", "user.email=author@example.org"]
        subprocess.run(["git", "-C", self.folder, *identity, *words], check=True, **options)

    def commit(self, files, message="A change", remove=()):
        write_files(self.folder, files)
        for name in remove:
            shutil.rmtree(self.folder / name)
        self.git("add", "-A")
        self.git("commit", "-qm", message)

    def sync(self, files=None, remove=(), **how):
        if files or remove:
            self.commit(files or {}, remove=remove)
        return sync(Order(self.source, **how), self.site)

    def import_all(self):
        return imports.import_proposed(
            propose(sources.read(self.source), self.site), None, "Import", self.site
        )


@pytest.fixture(params=["folder", "url"])
def either(request, repo):
    repo.source = str(repo.folder) if request.param == "folder" else repo.source
    return repo


@pytest.fixture
def repo(tmp_path, engine):
    repo = Repository(tmp_path / "apps", engine.surroundings.site)
    repo.source = f"file://{repo.folder}"
    repo.commit(BLOCK | {"one/form.yml": FORM, "two/form.yml": FORM}, "Start")
    return repo


def actions(report):
    return {each.name: each.action for each in report.apps}


def app(slug):
    return App.objects.get(slug=slug)


def stored():
    rows = (model.objects.values() for model in (App, AppVersion, AuditEntry))
    return list(map(list, rows))


def test_it_records_the_commit_and_a_second_sync_changes_nothing(either):
    assert set(actions(either.sync()).values()) == {"added"}
    version = app("one").current
    assert (version.message, version.commit_author) == ("Start", "author <author@example.org>")
    assert len(version.commit) == 40
    before = stored()
    assert set(actions(either.sync()).values()) == {"unchanged"}
    assert stored() == before


def test_renaming_a_partition_is_one_edit_whose_dry_run_names_all_25(repo):
    repo.sync({f"app{number}/form.yml": FORM for number in range(23)})
    before = stored()
    report = repo.sync(RENAMED, dry_run=True)
    assert stored() == before
    assert report.as_markdown().count("`always: changes -p old to -p new`") == 25
    assert not repo.sync().has_failed
    versions = [each.current for each in App.objects.filter(is_block=False)]
    assert [b"new" in files_of(x)["blocks/site/submit.yml"].content for x in versions] == [
        True
    ] * 25


def test_a_new_error_stops_everything(repo):
    repo.sync()
    before = stored()
    report = repo.sync(RENAMED | {"two/submit.yml.erb": BROKEN, "three/form.yml": FORM}, ["one"])
    assert report.has_failed and not report.as_json()["applied"]
    assert "submit.yml.erb:1" in report.as_markdown()
    assert stored() == before


def test_an_error_that_only_other_values_show_stops_it_but_one_that_was_there_does_not(repo):
    form = "cluster: slurm\nform: [big]\nattributes: {big: {widget: check_box}}"
    submit = "script:\n{% if big %}\n  qos: {{ 1 // 0 }}\n{% endif %}\n"
    faulty = {"form.yml": form, "submit.yml.j2": submit}
    assert not repo.sync({f"three/{path}": x for path, x in faulty.items()}).has_failed
    assert not repo.sync({"three/submit.yml.j2": f"# Moved\n{submit}"}).has_failed
    assert repo.sync({f"one/{path}": x for path, x in faulty.items()}).is_stopped


def test_a_new_app_that_cannot_launch_is_marked_and_a_required_field_never_blocks(repo):
    repo.sync()
    required = "cluster: slurm\nform: [a]\nattributes: {a: {required: true}}"
    report = repo.sync(
        {"one/form.yml": required, "bad/form.yml": FORM, "bad/submit.yml.erb": BROKEN}
    )
    assert report.has_failed and not report.is_stopped
    assert app("bad").launch_errors and app("one").current.number == 2
    assert not repo.sync().has_failed


def test_only_its_own_apps_are_retired_and_they_come_back(either, admin):
    imports.import_app(app_with({"form.yml": ""}, "other"), origin="/elsewhere/other")
    either.sync({"three/form.yml": FORM})
    listing.update(app("three"), admin, retired=True)
    assert actions(either.sync(remove=["two"]))["two"] == "retired"
    assert [x.slug for x in App.objects.filter(retired=True)] == ["three", "two"]
    either.sync({"two/form.yml": FORM})
    assert [x.slug for x in App.objects.filter(retired=True)] == ["three"]


@pytest.mark.parametrize("gone", [("one", "two"), ("one", "two", "blocks")])
def test_an_empty_source_retires_nothing(either, gone):
    either.sync()
    either.sync({"README": "Soon"}, remove=gone)
    assert not App.objects.filter(retired=True).exists()


def test_an_app_from_elsewhere_is_replaced_only_when_asked(repo):
    imports.import_app(app_with({"form.yml": ""}, "one"), origin="starter")
    assert repo.sync().is_stopped and App.objects.count() == 1
    assert actions(repo.sync(replace=True))["one"] == "changed"


def test_a_poll_does_not_give_an_app_of_unknown_origin_to_a_source_that_is_not_trusted(repo):
    imports.import_app(app_with({"form.yml": "form: []"}, "one"))
    assert actions(repo.sync(actor="poll"))["one"] == "left"
    assert actions(repo.sync())["one"] == "changed"


def test_a_block_from_elsewhere_stays_and_the_sources_apps_keep_their_own(repo):
    imports.import_app(app_with({"form.yml": ""}, "site", as_block="site"), origin="starter")
    report = repo.sync()
    assert not report.has_failed and actions(report)["blocks/site"] == "left"
    assert b"old" in files_of(app("one").current)["blocks/site/submit.yml"].content


CATALOG = """apps:
  one: {owners: [author, later], groups: [daemon], category: Maths, pinned: true, site_access: true}
"""


def test_rights_take_effect_only_from_a_trusted_source(repo, author, researcher):
    report = repo.sync({"catalog.yml": CATALOG, "one/form.js": "", "two/form.js": ""})
    one = app("one")
    assert (one.category, one.pinned) == ("Maths", True)
    assert not (one.owners.exists() or one.launch_groups.exists() or one.current.site_access)
    assert list(App.objects.launchable_by(researcher)) == [app("two")]
    assert not app("two").current.scripts_reach(researcher)
    assert "until an admin trusts" in report.as_markdown()
    repo.sync(trust=True, dry_run=True)
    assert not SyncSource.objects.get().trusted
    assert "No account is named later" in repo.sync(trust=True).as_markdown()
    one = app("one")
    assert one.is_owned_by(author) and one.current.site_access and one.launch_groups.get()
    assert app("two").current.scripts_reach(researcher)


def test_trust_in_one_branch_does_not_reach_another(repo):
    repo.sync(trust=True)
    repo.git("checkout", "-qb", "try")
    repo.source += "#try"
    assert not repo.sync({"catalog.yml": CATALOG}).trusted


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("apps:\n  onee: {}", "catalog.yml:2: onee is not one of the source's apps. Did you mean"),
        ("apps:\n  one:\n    group: [a]", "catalog.yml:3: group is not a setting."),
        ("apps:\n  one: {pinned: often}", "catalog.yml:2: pinned is true or false."),
    ],
)
def test_a_mistake_in_the_catalog_file_stops_it_with_its_line(repo, text, said):
    assert said in repo.sync({"catalog.yml": text}).errors[0]
    assert not App.objects.exists()


def test_a_version_that_would_lose_the_grant_that_it_needs_stops_it(repo, admin):
    repo.sync({"one/submit.yml.erb": "script: {qos: q<%= `sacct`.size %>}"})
    listing.set_site_access(app("one").current, admin, True)
    assert "does not inherit" in repo.sync(RENAMED).as_markdown()
    assert app("two").current.number == 1


def test_an_app_that_starts_to_ask_the_scheduler_does_not_stop_it(repo):
    repo.sync()
    report = repo.sync({"one/submit.yml.erb": "script: {qos: <%= `sinfo`.split[0].upcase %>}"})
    assert not report.is_stopped
    assert app("one").current.number == 2


def test_a_restore_outlives_syncs_and_imports_until_it_is_released(repo, admin):
    repo.sync()
    first = app("one").current
    repo.sync(RENAMED)
    publishing.restore(first, admin)
    report = repo.sync()
    assert actions(report)["one"] == "held" and not report.has_failed
    assert [each.app.slug for each in repo.import_all() if each.has_failed] == ["one"]
    assert app("one").current.digest == first.digest
    listing.update(app("one"), admin, held=False)
    assert actions(repo.sync())["one"] == "changed"


def test_a_held_block_is_what_the_sources_apps_get(repo, admin):
    repo.sync()
    listing.update(app("block~site"), admin, held=True)
    assert actions(repo.sync(RENAMED)) == {
        "blocks/site": "held",
        "one": "unchanged",
        "two": "unchanged",
    }


def restore_own_version(slug, path, owner):
    """An owner needs no admin for this, and leaves the app held with their own text."""
    own = []
    for text in ("script: {qos: mine}", "script: {qos: other}"):
        draft = drafts.open_draft(app(slug), owner)
        draft_files.upload(draft, draft.revision, path, text.encode())
        own.append(publishing.publish(draft, draft.revision, owner, "Mine", []))
    publishing.restore(own[0], owner)


def test_a_sources_grant_does_not_reach_what_an_owner_restored(repo, author):
    repo.sync({"catalog.yml": "apps: {one: {owners: author, site_access: true}}"}, trust=True)
    restore_own_version("one", "submit.yml", author)
    assert actions(repo.sync())["one"] == "held"
    assert not app("one").current.site_access


@pytest.mark.parametrize("trust", [True, False])
def test_a_blocks_owner_cannot_change_the_sources_apps_by_holding_it(repo, author, trust):
    repo.sync(trust=trust)
    app("block~site").owners.add(author)
    restore_own_version("block~site", "submit.yml", author)
    assert actions(repo.sync()) == {"blocks/site": "held", "one": "unchanged", "two": "unchanged"}


@pytest.mark.parametrize(("trust", "action"), [(True, "changed"), (False, "drafted")])
def test_only_a_trusted_source_changes_other_apps_through_a_block(repo, trust, action):
    repo.sync(trust=trust)
    imports.import_app(app_with(BLOCK | {"form.yml": FORM}, "own"), origin="studio")
    assert actions(repo.sync(RENAMED))["own"] == action
    assert app("own").current.number == 1 + trust


def test_an_import_leaves_out_a_block_that_would_break_another_app(repo):
    repo.import_all()
    picky = {"form.yml": FORM, "submit.yml": "script: {qos: x, native: [--nice]}"}
    imports.import_app(app_with(BLOCK | picky, "own"), origin="studio")
    repo.commit({"blocks/site/submit.yml": "script: {native: {a: b}}"}, remove=["one", "two"])
    repo.commit({"blocks/site/form.yml": "cluster: torque\nform: []"})
    [outcome] = repo.import_all()
    assert outcome.result == "not imported" and app("own").current.number == 1


def test_a_drafts_patch_makes_the_repository_equal_to_the_draft(either, admin):
    either.sync({"one/notes.txt": b"one\r\ntwo\r\n"})
    draft = drafts.open_draft(app("one"), admin)
    draft_files.save_text(draft, draft.revision, "notes.txt", "one\nthree")
    draft_files.upload(draft, draft.revision, "template/run me.sh", b"#!/bin/sh\n\xff\0")
    either.git("apply", input=patch_of(draft))
    either.sync({"README": "Applied"})
    assert app("one").current.digest == draft.digest


def test_a_file_beside_an_app_is_synced_with_it_and_patched_where_it_lies(repo, admin):
    script = '<%= File.read("#{__dir__}/../../common/text") %>'
    repo.sync({"one/template/note.erb": script, "common/text": "old\n"})
    draft = drafts.open_draft(app("one"), admin)
    draft_files.save_text(draft, draft.revision, ".beside/common/text", "new\n")
    repo.git("apply", input=patch_of(draft))
    repo.sync({"README": "Applied"})
    assert (repo.folder / "common/text").read_text() == "new\n"
    assert app("one").current.digest == draft.digest


def test_a_drafts_patch_keeps_what_was_committed_since_it_began(repo, admin):
    repo.sync()
    draft = drafts.open_draft(app("one"), admin)
    draft_files.upload(draft, draft.revision, "mine.txt", b"From the studio\n")
    repo.sync({"one/theirs.txt": "From git\n"})
    repo.git("apply", input=patch_of(AppVersion.objects.get(pk=draft.pk)))
    assert {x.name for x in repo.folder.glob("one/*.txt")} == {"mine.txt", "theirs.txt"}
