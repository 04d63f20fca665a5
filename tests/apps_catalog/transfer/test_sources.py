import io
import stat
import subprocess
import zipfile

import pytest

from apps_catalog.transfer import imports, sources
from apps_catalog.transfer.export.file_tree import as_zip
from apps_catalog.versions import listing
from slipway.model.app import AppFile
from slipway.model.diagnostics import Refused
from tests.services.git_server import serving_git


def read(entries, links=(), system=3):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in entries.items():
            entry = zipfile.ZipInfo(path)
            entry.create_system = system
            entry.external_attr = (stat.S_IFLNK | 0o777) << 16 if path in links else 0x20
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return sources.read_zip(buffer, "upload.zip")


@pytest.mark.parametrize(
    ("entries", "name"),
    [
        (["form.yml", "template/a"], "upload"),
        (["app/", "app/form.yml", "app/template/a", "__MACOSX/app/._form.yml"], "app"),
        (["all\\", "all\\app\\form.yml", "all\\app\\template\\a"], "app"),
    ],
)
def test_a_zip_is_read_however_it_was_packed(entries, name):
    [found] = read(dict.fromkeys(entries, ""), system=0).apps
    assert found.app.name == name
    assert {path: file.mode for path, file in found.app.files.items()} == {
        "form.yml": 0o644,
        "template/a": 0o644,
    }


def test_what_macos_and_windows_leave_in_a_zip_is_left_out():
    litter = ["._form.yml", ".DS_Store", "template/Thumbs.db", "template/._a.erb", "Icon\r"]
    [found] = read(dict.fromkeys(["form.yml", *litter], "")).apps
    assert list(found.app.files) == ["form.yml"]


def test_a_name_that_macos_wrote_in_a_zip_keeps_its_accents():
    packed = as_zip(dict.fromkeys(["form.yml", "caf__.csv"], AppFile(b"")), "app")
    [found] = sources.read_zip(io.BytesIO(packed.replace(b"__", "é".encode())), "app.zip").apps
    assert "café.csv" in found.app.files


@pytest.mark.parametrize("kind", ["a git submodule", "kept in Git LFS"])
def test_a_repository_whose_job_would_miss_a_file_is_refused(repository, kind):
    def git(*words):
        identity = ["-c", "user.name=author", "-c", "user.email=author@example.org"]
        subprocess.run(["git", "-C", repository, *identity, *words], check=True)

    def commit(path):
        if "LFS" in kind:
            (repository / path).write_text("version https://git-lfs.github.com/spec/v1\n")
            git("add", path)
        else:
            git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{path}")
        git("commit", "-qm", "Add it")

    commit("manual")
    assert f"manual is {kind}" in sources.read_git(repository.as_uri()).notes[0]
    commit("template/tool")
    with pytest.raises(Refused, match=f"template/tool is {kind}"):
        sources.read_git(repository.as_uri())


def test_a_downloaded_zip_can_be_uploaded_again(files):
    [found] = sources.read_zip(io.BytesIO(as_zip(files, "shell")), "any.zip").apps
    assert (found.app.name, found.app.files) == ("shell", files)


@pytest.mark.parametrize("path", ["../x", "a/../../x", "..\\x", "/x", "C:\\x"])
def test_a_path_that_leaves_the_zip_is_refused(path):
    with pytest.raises(Refused, match="leaves"):
        read({"form.yml": "", path: ""})


@pytest.mark.parametrize(
    "links", [{"up": "../x"}, {"here": ".", "up": "here/.."}, {"up": "..", "up/x": "y"}]
)
def test_a_link_that_leaves_the_zip_is_refused(links):
    with pytest.raises(Refused, match="link"):
        read({"form.yml": "", **links}, links)


def test_a_zip_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(Refused, match="limit of 2,000"):
        read({"form.yml": "", **{f"f{number}": "" for number in range(2000)}})
    monkeypatch.setenv("SLIPWAY_LIMIT_APP_BYTES", "1024")
    with pytest.raises(Refused, match="limit of 1 kB"):
        read({"form.yml": "", "zeros": bytes(100_000)})


def test_what_is_no_zip_or_no_app_says_so():
    with pytest.raises(Refused, match="cannot be read as a zip"):
        sources.read_zip(io.BytesIO(b"hello"), "upload.zip")
    with pytest.raises(Refused, match="holds no app"):
        read({"README": ""})


@pytest.fixture
def git_server(repository):
    with serving_git(repository.parent) as host:
        yield host


@pytest.mark.parametrize(("limit", "amount"), [("APP_FILES", "2"), ("SOURCE_BYTES", "20000")])
def test_a_repository_past_a_limit_is_refused(repository, monkeypatch, limit, amount):
    monkeypatch.setenv(f"SLIPWAY_LIMIT_{limit}", amount)
    with pytest.raises(Refused, match=f"SLIPWAY_LIMIT_{limit}"):
        sources.read_git(repository.as_uri())


def test_authors_fetch_only_from_listed_hosts(author, admin, git_server):
    with pytest.raises(Refused, match="not among the git hosts"):
        imports.fetch(f"http://{git_server}/shell.git", author)
    listing.set_git_hosts(admin, [git_server])
    [draft] = imports.draft_source(imports.fetch(f"http://{git_server}/shell.git", author), author)
    assert draft.is_draft and draft.app.slug == "shell" and draft.app.current is None
    for url in (f"http://me@{git_server}/shell.git", f"http://{git_server}/moved.git"):
        with pytest.raises(Refused):
            imports.fetch(url, author)


def test_nobody_names_a_path_of_the_server_in_the_browser(admin, make_folder):
    folder = make_folder("shell")
    for url in (str(folder), folder.as_uri()):
        with pytest.raises(Refused, match="not the URL"):
            imports.fetch(url, admin)


def test_a_web_app_of_ood_is_skipped_with_all_that_it_holds():
    source = read(
        {
            "desktop/form.yml": "form: []",
            "dashboard/manifest.yml": "name: Dashboard",
            "dashboard/config.ru": "",
            "dashboard/test/fixture/form.yml": "form: []",
        }
    )

    assert [found.app.name for found in source.apps] == ["desktop"]
    assert source.skipped == ("dashboard",)
