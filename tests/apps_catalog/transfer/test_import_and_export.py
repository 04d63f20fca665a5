import grp
import os
import struct
import subprocess
from argparse import ArgumentParser

import pytest

from apps_catalog.models import App
from apps_catalog.transfer import starters
from apps_catalog.transfer.commands import export_app, import_apps
from apps_catalog.versions import draft_files, publishing
from apps_catalog.versions.engine import files_of

pytestmark = [pytest.mark.django_db, pytest.mark.slow]


def run(command, *words):
    parser = ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(map(str, words)))


def snapshot(root):
    return {
        path.relative_to(root): (
            path.lstat().st_mode,
            path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in root.rglob("*")
    }


@pytest.mark.parametrize("name", starters.starter_apps())
def test_a_starter_app_comes_back_identical(name, tmp_path):
    assert run(import_apps, starters.FOLDER / name) == run(export_app, name, tmp_path) == 0
    (tmp_path / "blocks").rename(block := tmp_path.with_name(f"{tmp_path.name}-blocks"))
    assert snapshot(tmp_path) == snapshot(starters.FOLDER / name)
    for file in ("resources/form.yml", "resources/submit.yml.j2"):
        assert (block / file).read_bytes() == (starters.FOLDER / "blocks" / file).read_bytes()


def test_two_folders_that_would_be_one_app_are_refused(make_folder, capsys):
    _, second = make_folder("apps/my app"), make_folder("apps/my-app")

    assert run(import_apps, second.parent) == 1
    assert "'my app' and 'my-app' would both be my-app" in capsys.readouterr().err
    assert not App.objects.exists()


def test_odd_bytes_modes_links_and_empty_folders_come_back(make_folder, tmp_path):
    folder = make_folder("Odd+app")
    (folder / "data.bin").write_bytes(b"\xff\0\r\n")
    (folder / "data.bin").chmod(0o640)
    (folder / "empty").mkdir(0o750)
    for link, target in {"again": "data.bin", "scripts": "template", "gone": "nothing"}.items():
        (folder / link).symlink_to(target)
    assert run(import_apps, folder) == run(export_app, "Odd+app", tmp_path / "out") == 0
    assert snapshot(tmp_path / "out") == snapshot(folder)


def test_a_folder_of_apps_is_reported_and_only_changes_make_versions(make_folder, capsys):
    first, second = make_folder("site/one"), make_folder("site/more/two")
    run(import_apps, first.parent)
    (second / "form.yml").write_text("form: []")
    run(import_apps, first.parent)
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["two: new, version 1", "one: new, version 1", "two: updated, version 2"]
    assert lines[3:] == ["one: unchanged, version 1"]


def test_links_between_apps_of_one_source_are_followed(make_folder):
    first, second = make_folder("site/one"), make_folder("site/two")
    (first / "icon.svg").write_text("<svg/>")
    (second / "icon.svg").symlink_to("../one/icon.svg")
    run(import_apps, first.parent)
    assert files_of(App.objects.get(slug="two").current)["icon.svg"].content == b"<svg/>"


def test_a_link_out_of_the_source_refuses_all_of_it(make_folder, tmp_path, capsys):
    make_folder("site/one")
    (tmp_path / "private").write_text("x")
    (make_folder("site/two") / "notes").symlink_to(tmp_path / "private")
    assert run(import_apps, tmp_path / "site") == 1
    assert "two/notes" in capsys.readouterr().err and not App.objects.exists()


def test_a_folder_that_only_a_group_reads_is_for_that_group(make_folder):
    folder = make_folder("licensed")
    folder.chmod(0o750)
    run(import_apps, folder)
    app = App.objects.get()
    assert app.restricted and [each.name for each in app.launch_groups.all()] == [folder.group()]


def test_a_folders_acl_decides_which_groups_read_it(make_folder):
    folder, group = make_folder("licensed"), grp.getgrgid(1)
    # As `setfacl -m g::-,g:GROUP:rx,o::-` writes it: owner, own group, named group, mask, others.
    entries = [(1, 7, 0), (4, 0, 0), (8, 5, group.gr_gid), (16, 5, 0), (32, 0, 0)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    os.setxattr(folder, "system.posix_acl_access", acl)
    run(import_apps, folder)
    assert [each.name for each in App.objects.get().launch_groups.all()] == [group.gr_name]


def test_a_sites_sub_apps_replace_local(make_folder, tmp_path, monkeypatch):
    folder, theirs = make_folder("desktop"), tmp_path / "config/apps/desktop"
    for path in (folder / "local/example.yml", theirs / "owens.yml"):
        path.parent.mkdir(parents=True)
        path.write_text("title: Desktop")
    monkeypatch.setenv("SLIPWAY_OOD_CONFIG", str(tmp_path / "config"))
    run(import_apps, folder)
    assert App.objects.get().current.sub_apps == ["owens"]


def test_a_git_url_is_imported_under_its_name(repository, files):
    assert run(import_apps, repository.as_uri()) == 0
    assert files_of(App.objects.get(slug="shell").current).items() > files.items()


def test_versions_become_commits_once(draft, author, admin, tmp_path):
    assert run(export_app, "shell", tmp_path, "--git") == 0
    draft_files.save_text(draft, draft.revision, 'a "note"', "x")
    publishing.publish(draft, draft.revision, admin, "Add a note", [])
    assert run(export_app, "shell", tmp_path, "--git") == 0
    log = subprocess.check_output(["git", "log", "--format=%an, %cn: %s"], cwd=tmp_path, text=True)
    assert log.splitlines() == [
        "author, admin: Add a note",
        "Slipway, Slipway: Import",
    ]
    assert (tmp_path / 'a "note"').read_text() == "x"
    assert (tmp_path / "template/script.sh").stat().st_mode & 0o100


def test_export_overwrites_nothing_and_suggests_the_near_name(app, tmp_path, capsys):
    (tmp_path / "form.yml").write_text("mine")
    assert run(export_app, "shell", tmp_path) == run(export_app, "shel", tmp_path / "new") == 1
    assert (tmp_path / "form.yml").read_text() == "mine"
    assert "Did you mean shell?" in capsys.readouterr().err


def test_only_missing_starters_are_added():
    assert {"desktop", "gpu-check", "matlab"} <= {app.slug for app in starters.add_missing()}
    assert starters.add_missing() == []


@pytest.mark.parametrize(
    ("variable", "path"), [("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/index")]
)
def test_in_a_git_hook_the_hooks_repository_is_left_alone(
    repository, tmp_path, monkeypatch, variable, path
):
    before = snapshot(repository)
    monkeypatch.setenv(variable, str(repository / path))
    assert run(import_apps, repository.as_uri()) == 0
    assert run(export_app, "shell", tmp_path / "history", "--git") == 0
    assert (tmp_path / "history/.git/HEAD").exists()
    assert snapshot(repository) == before
