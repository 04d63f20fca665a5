"""What an author wrote or asked for stays, until they say otherwise."""

import io
import json
import uuid
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps_catalog.models import App
from apps_catalog.versions import drafts
from portal.sessions.models import Session
from slipway.checks.examples import read_examples
from slipway.model.limits import Limits

pytestmark = pytest.mark.slow
EXAMPLES = """\
# Run by CI.
examples:
  # The usual size
  - name: Big  # do not rename
    values:
      cores: 4  # a whole socket
    arguments: []
# The end.
"""


def examples(editor):
    return [each.plain() for each in read_examples(editor.app, Limits())]


def save_example(editor, name, cores="8"):
    editor.do("save_example", name=name, values=json.dumps({"cores": cores}))


@pytest.mark.parametrize("name", ["Big", "New"])
def test_saving_an_example_keeps_every_comment(editor, name):
    editor.write("examples.yml", EXAMPLES)
    save_example(editor, name)
    assert examples(editor)[-1]["values"] == {"cores": "8"}
    assert editor.text("examples.yml").count("#") == EXAMPLES.count("#")


@pytest.mark.parametrize(
    "text",
    [
        "# None yet.\n",
        "examples: []  # none yet\n",
        "examples: [{name: Old}]  # short\n",
        "examples:\n- name: Old  # kept\nowner: us\n",
        "owner: us  # kept\n",
    ],
)
def test_an_example_is_added_however_the_file_is_written(editor, text):
    editor.write("examples.yml", text)
    save_example(editor, "New")
    assert [each["name"] for each in examples(editor)] == ["Old"] * ("Old" in text) + ["New"]
    assert "#" in editor.text("examples.yml")


def test_deleting_the_last_example_keeps_the_comments_around_it(editor):
    editor.write("examples.yml", EXAMPLES)
    editor.do("delete_example", name="Big")
    assert (
        editor.text("examples.yml") == "# Run by CI.\nexamples:\n  # The usual size\n# The end.\n"
    )
    save_example(editor, "Again")
    assert len(examples(editor)) == 1


def test_a_renamed_field_is_renamed_in_the_examples(editor):
    editor.write("examples.yml", EXAMPLES.replace("Big", "cores"))
    editor.do("rename_field", field="cores", name="cpus")
    assert editor.text("examples.yml") == EXAMPLES.replace("cores", "cpus").replace("Big", "cores")


def test_undo_asks_before_it_takes_back_another_tabs_step(editor):
    own = editor.write("notes", "mine")["lastStep"]
    editor.write("form.js", "theirs()")
    tab = {"steps": json.dumps([own]), "agreed_up_to": 0}
    assert editor.do("undo", **tab)["effects"] == ["It takes back the last change to form.js."]
    assert editor.text("form.js") == "theirs()"
    editor.do("undo", agreed=1, **tab)
    editor.do("undo", **tab)
    assert not drafts.has_changes(editor.draft)


def test_an_edit_leaves_a_draft_in_review_and_both_sides_are_told(editor, client, author, admin):
    drafts.set_ready(editor.draft, author, True, "Please look")
    url = reverse("studio:review", args=[editor.draft.pk])
    client.force_login(admin)
    assert "changed since it was sent" not in client.get(url).text
    assert "stays in review" in editor.write("notes", "more")["parts"]["newer"]
    assert editor.draft.ready_for_review
    client.force_login(admin)
    assert "changed since it was sent" in client.get(url).text


def test_an_admin_answers_in_their_own_words_and_the_home_shows_them(editor, client, author, admin):
    editor.write("notes", "more")
    drafts.set_ready(editor.draft, author, True, "Please look")
    url = reverse("studio:review", args=[editor.draft.pk])
    client.force_login(admin)
    page = client.get(url).text
    assert "author wrote:</b> Please look" in page
    assert "></textarea>" in page
    answer = {"revision": editor.draft.revision, "decision": "end"}
    assert "needs a message" in client.post(url, answer).text
    client.post(url, {**answer, "message": "Too vague"})
    client.force_login(author)
    home = client.get("/studio/").text
    assert "Sent back" in home
    assert "admin: Too vague" in home


def test_a_deleted_app_frees_its_name_although_its_draft_was_launched(client, author, admin):
    client.force_login(author)
    for _ in range(2):
        assert client.post("/studio/", {"source": "blank", "name": "Trial"}).status_code == 302
        launched = drafts.frozen(App.objects.get(slug="trial").versions.get())
        Session.objects.create(id=uuid.uuid4(), user=author, version=launched, state="completed")
        home = client.post("/studio/apps/trial/delete/", follow=True)
        assert "Trial is deleted. The sessions that were launched from it stay." in home.text
        assert not home.context["drafts"]
    assert Session.objects.count() == 2
    assert client.get("/sessions/").status_code == 200
    client.force_login(admin)
    assert client.get("/manage/").status_code == 200


def upload(client, name, *folders):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for folder in folders:
            archive.writestr(f"{folder}/form.yml", "form: []\n")
            archive.writestr(f"{folder}/manifest.yml", "# Ours\nname: Old name\n")
    file = SimpleUploadedFile("apps.zip", content.getvalue())
    return client.post("/studio/", {"source": "upload", "name": name, "archive": file})


def test_an_uploads_name_names_the_app(client, author):
    client.force_login(author)
    upload(client, "My Solver", "one")
    assert App.objects.get(slug="my-solver").name == "My Solver"
    assert "cannot all be called Both" in upload(client, "Both", "one", "two").text
