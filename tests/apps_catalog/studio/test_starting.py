import io

import pytest

from apps_catalog.models import AppVersion
from apps_catalog.transfer.export.file_tree import as_zip
from apps_catalog.transfer.starters import starter_apps
from apps_catalog.versions import listing
from apps_catalog.versions.engine import files_of

pytestmark = pytest.mark.slow


@pytest.fixture
def start(client, author):
    client.force_login(author)
    return lambda **said: client.post("/studio/", said, follow=True)


@pytest.mark.parametrize("source", ["blank", *(f"starter:{name}" for name in starter_apps())])
def test_a_new_app_opens_with_a_job_that_can_be_launched(start, source):
    page = start(source=source, name="My App")
    assert page.request["PATH_INFO"] == "/studio/apps/my-app/"
    assert page.context["app"].name == "My App"
    assert page.context["plan"].launchable


def test_only_an_app_that_the_author_may_launch_can_be_copied(start, app, admin, files):
    app.owners.clear()
    copy = start(source="copy", app=app.slug, name="Copy").context["draft"]
    assert files_of(copy)["form.yml"] == files["form.yml"]
    listing.set_groups(app, admin, ["licensed"])
    assert "no such app" in start(source="copy", app=app.slug, name="Another").text


def test_an_uploaded_apps_script_runs_only_once_its_author_has_vouched(start, client, files):
    archive = io.BytesIO(as_zip({**files, "form.js": files["form.yml"]}, "theirs"))
    archive.name = "theirs.zip"
    page = start(source="upload", archive=archive)
    assert not page.context["script_urls"]
    assert "I have read its files" in page.text
    page = client.post(f"/studio/drafts/{page.context['draft'].pk}/vouch/", follow=True)
    assert page.context["script_urls"]


@pytest.mark.parametrize(
    ("said", "why"),
    [
        ({"source": "blank", "name": " "}, "needs a name"),
        ({"source": "blank", "name": "Shell"}, "already an app called shell"),
        ({"source": "upload", "name": "Kept"}, "No file was chosen"),
        ({"source": "git", "name": "Kept", "url": "some/folder"}, "not the URL"),
    ],
)
def test_a_refusal_says_why_and_keeps_what_was_typed(start, app, said, why):
    page = start(**said)
    assert page.status_code == 422
    assert why in page.text
    assert f'value="{said["name"]}"' in page.text
    assert not AppVersion.objects.filter(state="draft")


def test_an_app_is_deleted_only_before_it_is_published(start, client, app):
    start(source="blank", name="Unwanted")
    assert "Unwanted is deleted" in client.post("/studio/apps/unwanted/delete/", follow=True).text
    assert client.post(f"/studio/apps/{app.slug}/delete/").status_code == 403
    assert list(AppVersion.objects.all()) == [app.current]
