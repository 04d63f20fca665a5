"""An app's settings, posted as a browser would post them."""

import pytest

from apps_catalog.models import App
from apps_catalog.versions import listing

URL = "/manage/apps/solver/"


@pytest.fixture
def app(publish):
    return publish().app


def _as_shown(client):
    shown = {field.name: field.value() for field in client.get(URL).context["form"]}
    return shown | {f"initial-{name}": value for name, value in shown.items()}


def _save(client, **changes):
    return client.post(URL, _as_shown(client) | changes)


def test_each_change_is_saved_and_audited(client, app, author, audited):
    _save(client, category="Maths", notice="Slow\r\ntoday", hidden="on", owners=" author ,")
    app.refresh_from_db()
    assert (app.category, app.notice, app.hidden) == ("Maths", "Slow\ntoday", True)
    assert list(app.owners.all()) == [author]
    actions = {action for action, _ in audited()}
    assert actions == {"set category", "set notice", "set hidden", "set owners"}


def test_saving_without_a_change_audits_nothing(client, app, audited):
    assert _save(client).status_code == 302
    assert not audited()


def test_groups_decide_who_may_launch(client, app, researcher, make_user):
    member = make_user("member", "licence holders")
    _save(client, restricted="on", groups="licence holders, daemon")
    assert [App.objects.launchable_by(each).count() for each in (member, researcher)] == [1, 0]
    _save(client, restricted="")
    assert App.objects.launchable_by(researcher).count() == 1


def test_an_unknown_group_is_refused_with_the_likely_name_until_confirmed(client, app, make_user):
    make_user("member", "chemistry")
    page = _save(client, restricted="on", groups="chemestry")
    assert "Did you mean chemistry?" in page.text and "Keep chemestry all the same" in page.text
    confirmed = {"restricted": "on", "keep_unknown_groups": "chemestry"}
    assert _save(client, groups="chemestry, physiks", **confirmed).status_code == 422
    assert not app.launch_groups.exists()

    assert _save(client, groups="chemestry", **confirmed).status_code == 302
    assert _save(client, groups="chemestry, chemistry").status_code == 302


def test_an_app_whose_group_does_not_exist_is_marked(client, app, admin, make_user):
    listing.set_groups(app, admin, ["physics", "root"])
    for path in ("/manage/", URL):
        assert client.get(path).text.count("Unknown group") == 1
    make_user("member", "physics")
    assert "Unknown group" not in client.get("/manage/").text


def test_a_retired_app_cannot_be_launched_but_can_come_back(client, app):
    _save(client, retired="on")
    assert client.get("/apps/solver/").status_code == 410
    _save(client, retired="")
    assert client.get("/apps/solver/").status_code == 200


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"owners": "nobody-here"}, "No account is named nobody-here"),
        ({"groups": "staff"}, "Everyone could still launch it"),
        ({"restricted": "on", "groups": "g" * 151}, "longer than 150"),
        ({"category": "a\0b"}, "Null characters"),
    ],
)
def test_a_mistake_saves_nothing_and_keeps_what_was_typed(client, app, audited, mistake, message):
    page = _save(client, notice="typed with care", **mistake)
    assert page.status_code == 422
    assert message in page.text and "typed with care" in page.text
    assert not audited()


def test_an_old_tab_undoes_no_change_made_since(client, app):
    old_tab = _as_shown(client)
    _save(client, retired="on", category="Maths")
    client.post(URL, old_tab | {"notice": "From the old tab"})
    app.refresh_from_db()
    assert (app.retired, app.category, app.notice) == (True, "Maths", "From the old tab")


def test_a_double_click_on_the_pin_leaves_it_pinned(client, app, audited):
    for _ in range(2):
        answer = client.post(f"{URL}pin/", {"pinned": "yes"}, headers={"HX-Request": "true"})
    assert 'aria-pressed="true"' in answer.text
    assert audited() == {("set pinned", "False → True")}


def test_site_access_is_granted_to_one_version_and_withdrawn(client, app, publish, audited):
    publish(form="form: [cores]\n")
    client.post(f"{URL}versions/2/site-access/", {"granted": "yes"})
    assert list(app.versions.filter(site_access=True).values_list("number")) == [(2,)]
    client.post(f"{URL}versions/2/site-access/", {"granted": "no"})
    assert not app.versions.filter(site_access=True)
    assert audited() == {("grant site access", ""), ("withdraw site access", "")}
