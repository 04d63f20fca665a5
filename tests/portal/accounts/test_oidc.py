import pytest
from django.contrib.auth import get_user
from django.test import Client

from apps_catalog.access.roles import role_of
from tests.services.ports import free_port


@pytest.fixture(autouse=True)
def _configured(at_site, oidc_provider, db):
    at_site.SLIPWAY_OIDC_ISSUER = oidc_provider.issuer
    at_site.OIDC_RP_CLIENT_ID, at_site.OIDC_RP_CLIENT_SECRET = "slipway", "secret"


@pytest.fixture
def sign_in(client, oidc_provider):
    def as_subject(subject="first", **claims):
        oidc_provider.know(subject, **claims)
        start = client.get("/accounts/oidc/?next=/accounts/tokens/")
        return client.get(oidc_provider.submit(start.url, sub=subject), follow=True)

    return as_subject


def test_the_provider_gives_the_account_the_role_and_the_groups(client, sign_in, settings):
    settings.SLIPWAY_AUTHOR_GROUPS = ["builders"]
    answer = sign_in(preferred_username="daemon", groups=["builders", "physics"])
    assert answer.redirect_chain == [("/accounts/tokens/", 302)]
    user = get_user(client)
    assert (user.unix_name, role_of(user)) == ("daemon", "author")
    assert user.groups.filter(name="physics").exists()


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"preferred_username": "root"}, "system account"),
        ({"preferred_username": "no-such-account"}, "no Unix account"),
        ({"email": "researcher@example.edu"}, "SLIPWAY_OIDC_USER_CLAIM"),
    ],
)
def test_a_refusal_names_its_cause(client, sign_in, claims, cause):
    assert cause in sign_in(**claims).text
    assert get_user(client).is_anonymous


def test_a_changed_name_gives_nobody_elses_account(client, sign_in):
    sign_in("first", preferred_username="daemon")
    client.logout()
    assert "another identity" in sign_in("second", preferred_username="daemon").text
    sign_in("first", preferred_username="bin")
    assert get_user(client).unix_name == "daemon"


def test_an_answer_serves_only_the_browser_that_asked(client, oidc_provider):
    oidc_provider.know("first", preferred_username="daemon")
    answer = oidc_provider.submit(client.get("/accounts/oidc/").url, sub="first")
    other = Client()
    assert "has expired" in other.get(answer, follow=True).text
    assert get_user(other).is_anonymous


def test_declining_at_the_provider_leads_back_to_sign_in(client, oidc_provider):
    answer = oidc_provider.submit(client.get("/accounts/oidc/").url, action="deny")
    assert "did not sign you in" in client.get(answer, follow=True).text


def test_a_provider_that_is_down_gives_a_message(client, settings):
    settings.SLIPWAY_OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert "no usable answer" in client.get("/accounts/oidc/", follow=True).text


@pytest.mark.parametrize(
    ("verified", "is_let_in"), [(True, True), ("true", True), (False, False), ("false", False)]
)
def test_an_address_names_an_account_only_if_it_is_verified(
    client, sign_in, settings, verified, is_let_in
):
    settings.SLIPWAY_OIDC_USER_CLAIM = "email"
    answer = sign_in(email="daemon", email_verified=verified)
    assert get_user(client).is_authenticated == is_let_in
    assert ("not verified" in answer.text) != is_let_in
