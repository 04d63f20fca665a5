import pytest
from django.urls import reverse

from apps_catalog.studio.urls import urlpatterns


@pytest.fixture
def statuses(client, draft):
    """By route: what GET and POST answer this user, where the route takes them."""

    def ask(user):
        client.force_login(user)
        found = {}
        for route in urlpatterns:
            kind = str(route.pattern).split("/")[0]
            keys = {"apps": [draft.app.slug], "drafts": [draft.pk], "versions": [draft.based_on_id]}
            url = reverse(f"studio:{route.name}", args=keys.get(kind, []))
            answers = (send(url, headers={"HX-Request": "1"}) for send in (client.get, client.post))
            found[route.name] = {answer.status_code for answer in answers} - {405}
        return found

    return ask


def test_a_researcher_is_refused_everywhere_even_as_an_owner(statuses, researcher, app):
    app.owners.add(researcher)
    assert set().union(*statuses(researcher).values()) == {403}


def test_an_author_finds_nothing_of_anothers_app(statuses, make_user):
    found = statuses(make_user("other", "authors"))
    del found["home"]
    assert set().union(*found.values()) == {404}


@pytest.mark.slow
def test_an_owner_reads_anothers_draft_but_neither_edits_nor_decides(statuses, make_user, app):
    app.owners.add(other := make_user("other", "authors"))
    found = statuses(other)
    assert found["look"] == found["edit"] == found["check"] == found["vouch"] == {404}
    assert found["review"] == {200, 403}
