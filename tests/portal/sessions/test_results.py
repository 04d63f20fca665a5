import io
import zipfile
from pathlib import Path

import pytest
from django.urls import reverse

from portal.core.site import current_site

WRITES = "mkdir plots; echo 1 > plots/a.csv; echo more >> data.txt; echo done > zebra; sleep 600"
FILES = {"template/conf/app.ini": "as staged", "template/key.txt.j2": "{{ secret }}"}


@pytest.fixture
def run(launches, client, researcher):
    def run(**values):
        session = launches.submit(files=FILES, ending=WRITES, **values)
        client.force_login(researcher)
        launches.follow(session, until=Path(session.path("zebra")).exists)
        return session, lambda route, **query: client.get(
            reverse(f"sessions:{route}", args=[session.pk]), query, follow=True
        )

    return run


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name.partition("/")[2] or name: archive.read(name) for name in archive.namelist()}


def test_what_the_job_wrote_or_changed_comes_first_and_downloads_as_a_zip(run):
    _, get = run()
    page = get("files").context
    assert [each.name for each in page["results"]] == ["plots", "data.txt", "output.log", "zebra"]
    assert {"conf", "script.sh", "job_started"} <= {each.name for each in page["own_files"]}
    assert [each.name for each in get("files", path="conf").context["own_files"]] == ["app.ini"]

    assert {"plots/a.csv", "output.log", "script.sh"} <= unzipped(get("zip")).keys()
    plots = get("zip", path="plots/")
    assert 'filename="plots.zip"' in plots["Content-Disposition"]
    assert unzipped(plots) == {"a.csv": b"1\n"}


def test_a_zip_holds_no_password(run):
    session, get = run(secret="correct-horse")
    with Path(session.path("output.log")).open("a") as log:
        log.write("signing in with correct-horse\n")
    found = unzipped(get("zip"))
    assert "zebra" in found
    assert not {"connection.yml", ".form_passwords", "key.txt"} & found.keys()
    assert not any(b"correct-horse" in content for content in found.values())
    assert b"output.log: left out, as it may hold a password" in found["ZIP-NOTES.txt"]


def test_a_folder_that_is_too_large_is_explained_beside_the_sites_file_manager(
    run, settings, monkeypatch
):
    session, get = run()
    assert "file manager" not in get("files").text
    monkeypatch.setenv("SLIPWAY_LIMIT_ZIP_BYTES", "1")
    current_site.cache_clear()
    settings.SLIPWAY_FILES_URL = "/pun/sys/dashboard/files/fs/"
    page = get("zip", path="plots").text
    assert "No zip was made" in page and "SLIPWAY_LIMIT_ZIP_BYTES" in page
    assert f'href="/pun/sys/dashboard/files/fs{session.folder}/plots"' in page
    settings.SLIPWAY_FILES_URL = "/browse?at={path}&all"
    assert f'href="/browse?at={session.folder}/a%20%23&amp;all"' in get("files", path="a #").text
