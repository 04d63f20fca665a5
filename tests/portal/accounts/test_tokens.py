import re
from datetime import UTC, datetime, timedelta

import pytest

from portal.accounts.models import ApiToken


def _status_with(client, secret):
    return client.get("/api/v1/apps", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(client, researcher):
    client.force_login(researcher)
    page = client.post("/accounts/tokens/", {"name": "nightly"}).text
    secret = re.search(r"slipway_[\w-]{43}", page)[0]
    assert secret not in client.get("/accounts/tokens/").text
    assert secret[8:] not in str(list(ApiToken.objects.values()))
    assert _status_with(client, secret) == 200

    client.post(f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert _status_with(client, secret) == 401


def test_nobody_sees_or_revokes_anothers_token(client, researcher, author):
    ApiToken.issue(researcher, "nightly")
    client.force_login(author)
    assert "nightly" not in client.get("/accounts/tokens/").text
    assert client.post(f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke/").status_code == 404


def test_a_token_ends_with_its_user(client, make_user):
    assert _status_with(client, ApiToken.issue(make_user("gone", is_active=False), "old")) == 401


def test_a_token_of_a_refused_account_is_refused(at_site, client, make_user):
    assert _status_with(client, ApiToken.issue(make_user("root"), "old")) == 403


def test_a_token_works_for_the_chosen_time_and_then_says_that_it_expired(client, researcher):
    client.force_login(researcher)
    page = client.post("/accounts/tokens/", {"name": "nightly", "days": 7}).text
    secret, token = re.search(r"slipway_[\w-]{43}", page)[0], ApiToken.objects.get()
    assert round((token.expires - token.created) / timedelta(days=1)) == 7
    assert _status_with(client, secret) == 200

    ApiToken.objects.update(expires=datetime(2020, 3, 4, 5, 6, tzinfo=UTC))
    answer = client.get("/api/v1/apps", headers={"Authorization": f"Bearer {secret}"})
    assert answer.status_code == 401
    assert "“nightly” expired on 2020-03-04 at 05:06 UTC" in answer.json()["detail"]
    assert "expired 4 Mar 2020" in client.get("/accounts/tokens/").text


@pytest.mark.parametrize("days", ["0", "9999", "never"])
def test_a_lifetime_that_is_not_on_offer_makes_no_token(client, researcher, days):
    client.force_login(researcher)
    page = client.post("/accounts/tokens/", {"name": "nightly", "days": days}).text
    assert "valid choice" in page and 'value="nightly"' in page
    assert not ApiToken.objects.exists()


def test_a_reload_makes_no_second_token_but_the_next_form_does(client, researcher):
    def form_on(page):
        return {"name": "nightly", "form_id": re.search(r'"form_id" value="(.+?)"', page.text)[1]}

    client.force_login(researcher)
    form = form_on(client.get("/accounts/tokens/"))
    made = client.post("/accounts/tokens/", form)
    assert "made its token already" in client.post("/accounts/tokens/", form, follow=True).text
    assert ApiToken.objects.count() == 1
    client.post("/accounts/tokens/", form_on(made))
    assert ApiToken.objects.count() == 2
