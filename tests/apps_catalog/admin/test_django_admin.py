import pytest
from django.urls import reverse

from apps_catalog.models import App, AuditEntry
from apps_catalog.versions.engine import files_of


@pytest.fixture(autouse=True)
def signed_in(client, admin):
    client.force_login(admin)


def page(row):
    return reverse(f"admin:apps_catalog_{row._meta.model_name}_change", args=[row.pk])


def edit_field(client, version, **changes):
    said = {"name": "cores", "widget": "number_field", "default": "2", "revision": version.revision}
    return client.post(page(version.fields.get()), said | changes)


@pytest.mark.slow
def test_every_list_and_row_opens(client, draft):
    rows = [draft.app, draft, draft.app.current, AuditEntry.objects.get()]
    rows += [each for v in rows[1:3] for each in (v.fields.get(), v.files.first())]
    for row in rows:
        listing = reverse(f"admin:apps_catalog_{row._meta.model_name}_changelist")
        assert client.get(listing).status_code == client.get(page(row)).status_code == 200


def test_an_unknown_launch_group_needs_confirming(client, app):
    said = {"name": "Shell", "groups": "admns"}
    answer = client.post(page(app), said).text
    assert "Did you mean admins?" in answer and "Keep admns all the same" in answer
    assert not app.launch_groups.exists()
    client.post(page(app), said | {"keep_unknown_groups": "admns"})
    assert list(map(str, app.launch_groups.all())) == ["admns"]


def test_editing_a_field_changes_the_text(client, draft):
    assert edit_field(client, draft, default="4", attributes='{"max": 8}').status_code == 302
    draft.refresh_from_db()
    assert files_of(draft)["form.yml"].content.endswith(b"    value: 4\n    max: 8\n")
    assert draft.fields.get().default == "4"


def test_editing_the_text_changes_the_fields(client, draft):
    client.post(page(draft.files.get(path="form.yml")), {"text": "form: [a]", "revision": 0})
    assert draft.fields.get().name == "a"


def test_a_refusal_shows_beside_what_was_typed(client, draft):
    assert "cannot name a field" in edit_field(client, draft, name="Two words").text
    assert "changed elsewhere" in edit_field(client, draft, label="Late", revision=7).text


def test_a_published_version_cannot_be_edited(client, app):
    assert edit_field(client, app.current, default="4").status_code == 403


def test_changing_an_app_is_audited(client, app, author):
    client.post(page(app), {"name": "Shell", "category": "Tools", "owners": author.pk, "pinned": 1})
    assert App.objects.get().pinned and AuditEntry.objects.first().action == "set pinned"
