import io
import zipfile

import pytest
from django.urls import reverse

from apps_catalog.versions import publishing


@pytest.fixture
def second(editor, author):
    editor.do("add_field", offer="memory")
    return publishing.publish(editor.draft, editor.draft.revision, author, "Ask for memory", [])


def fetch(client, route, version, **query):
    return client.get(reverse(f"studio:{route}", args=[version.pk]), query, follow=True)


def unzipped(response):
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    return {name: archive.read(name) for name in archive.namelist()}


def test_history_shows_who_changed_which_files(client, second):
    page = client.get("/studio/apps/shell/history/")
    assert page.context["entries"][0] == (second, ["form.yml", "submit.yml.j2"])
    assert "Version 2, by author" in page.text
    assert "+  - memory" in fetch(client, "version", second).text


def test_a_restored_version_downloads_as_the_files_that_it_was(client, second, app, files):
    client.post(reverse("studio:restore", args=[second.based_on_id]))
    app.refresh_from_db()
    assert app.current.number == 3
    expected = {f"shell/{path}": file.content for path, file in files.items()}
    assert unzipped(fetch(client, "download", app.current)) == expected


def test_export_for_ood_gives_erb_or_names_the_line_that_has_none(client, second, editor):
    exported = unzipped(fetch(client, "export_for_ood", second, cluster="alpha"))
    assert b"--mem" in exported["shell/submit.yml.erb"]
    editor.write("submit.yml.j2", "script:\n{% macro m() %}{% endmacro %}\n")
    assert "submit.yml.j2:2" in fetch(client, "export_for_ood", editor.draft, cluster="alpha").text
