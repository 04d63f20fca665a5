import re
from html import unescape

import pytest

from apps_catalog.versions import listing
from portal.launch.models import SavedValues
from portal.sessions.models import Session

pytestmark = pytest.mark.slow

FORM = """
cluster: alpha
form: [cores, note, once, secret, token, site, advanced, flags]
attributes:
  cores: {widget: number_field, value: 2}
  once: {cacheable: false}
  secret: {widget: password_field}
  token: {widget: hidden_field, value: own}
  site: north
  advanced:
    widget: check_box
    html_options: {data: {hide-flags-when-un-checked: true}}
"""
ENTERED = {"cores": "4", "note": "a & b", "once": "now", "secret": "hunter2", "flags": "-x"}


@pytest.fixture(autouse=True)
def _app(publish):
    publish({"form.yml": FORM})


def test_last_values_come_back_but_for_passwords_and_uncacheable_fields(open_form, author):
    open_form().launch(**ENTERED)
    values = open_form().values
    assert [values[name] for name in ("cores", "note", "once", "secret")] == ["4", "a & b", "", ""]
    assert "hunter2" not in str(SavedValues.objects.get().values)
    assert open_form("?defaults=1").values["cores"] == open_form(user=author).values["cores"] == "2"


def test_a_remembered_option_that_is_gone_gives_way_to_the_default(open_form, publish):
    open_form().launch(note="old")
    select = "attributes:\n  note: {widget: select, options: [new]}"
    publish({"form.yml": FORM.replace("attributes:", select)})
    form = open_form()
    assert (form.values["note"], form.plan.launchable) == ("new", True)


def test_relaunch_fills_in_the_values_of_ones_own_session_only(open_form, author):
    open_form().launch(**ENTERED)
    query = f"?relaunch={Session.objects.get().pk}"
    open_form().launch(cores="5")
    assert open_form(query).values["cores"] == "4"
    assert open_form(query, user=author).values["cores"] == "2"
    assert "That session is gone" in open_form("?relaunch=nonsense").html


def test_a_preset_is_saved_loaded_and_deleted(open_form, client):
    form = open_form()
    form.values |= ENTERED
    client.post("/apps/notebook/presets/", form.body() | {"preset": " Big  run "})
    values = open_form("?preset=Big+run").values
    assert (values["cores"], values["secret"]) == ("4", "")
    client.post("/apps/notebook/presets/delete/", {"preset": "Big run"})
    assert "That preset is gone" in open_form("?preset=Big+run").html


def test_a_preset_needs_a_name(open_form, client):
    answer = client.post(
        "/apps/notebook/presets/", open_form().body(), headers={"HX-Request": "true"}
    )
    assert (answer.status_code, SavedValues.objects.count()) == (400, 0)
    assert "needs a name" in answer.text


def test_a_link_carries_no_hidden_fixed_or_password_field(open_form, client, author):
    form = open_form()
    form.values |= ENTERED
    answer = client.post("/apps/notebook/share/", form.body()).text
    query = unescape(re.search(r'value="http://[^?]*([^"]*)"', answer)[1])
    assert set(re.findall(r"fill\.(\w+)=", query)) == {"cores", "note", "once", "advanced"}
    assert open_form(query, user=author).values["note"] == "a & b"


def test_a_link_sets_no_hidden_fixed_or_password_field_and_marks_the_rest(open_form):
    names = ("note", "secret", "token", "site", "flags")
    form = open_form("?" + "&".join(f"fill.{name}=planted" for name in names))
    assert [name for name, value in form.plan.form.context.items() if value == "planted"] == [
        "note"
    ]
    assert re.findall(r'data-name="(\w+)"[^>]*data-from-link', form.html) == ["note"]
    assert not Session.objects.exists()


def test_with_site_access_no_template_sees_a_links_own_words(open_form, publish, tmp_path):
    seen = tmp_path / "seen"
    submit = f"<% File.write('{seen}', [cores, note, token].join, mode: 'a') %>"
    app = publish({"form.yml": FORM, "submit.yml.j2": None, "submit.yml.erb": submit})
    listing.set_site_access(app.current, None, True)
    form = open_form("?fill.cores=planted&fill.note=planted&fill.token=planted&fill.advanced=1")
    assert seen.read_text() == "2own"
    assert form.values["advanced"] == "1"
    assert "sets only choices and numbers" in form.html


def test_a_preset_is_replaced_only_once_the_user_agrees(open_form, client):
    form = open_form()

    def save(cores, **answer):
        form.values["cores"] = cores
        return client.post("/apps/notebook/presets/", form.body() | answer).text

    save("4", preset="Big run")
    assert "Replace it" in save("5", preset=" Big  run")
    assert "Replace it" in save("5", preset="Big run", replaces="Another")
    assert SavedValues.objects.get().values["cores"] == "4"
    assert "Saved" in save("5", preset="Big run", replaces="Big run")
    assert SavedValues.objects.get().values["cores"] == "5"
