import re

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
