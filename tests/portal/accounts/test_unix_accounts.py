import os

import pytest
from django.contrib.auth import get_user

from apps_catalog.access.roles import role_of
from portal.accounts.admission import admit
from portal.accounts.models import User
from portal.accounts.unix import AccountRefused, account_for


def test_one_persons_portal_acts_as_whoever_started_it(researcher):
    assert researcher.unix_user.uid == os.geteuid()


def test_at_a_site_a_user_is_the_account_they_map_to(at_site, make_user):
    assert make_user("researcher", unix_name="daemon").unix_user.name == "daemon"


@pytest.mark.parametrize("name", ["root", "daemon", "nobody"])
def test_root_and_system_accounts_are_refused(settings, name):
    settings.SLIPWAY_SITE = True
    with pytest.raises(AccountRefused, match="system account"):
        account_for(name)


def test_no_setting_lets_root_in(at_site):
    at_site.SLIPWAY_MIN_UID = 0
    with pytest.raises(AccountRefused):
        account_for("root")


@pytest.mark.parametrize("name", ["no-such-account", "", "a\0b"])
def test_a_missing_account_is_named(at_site, name):
    with pytest.raises(AccountRefused, match="no Unix account"):
        account_for(name)


def test_the_right_password_does_not_sign_in_a_refused_account(at_site, client, make_user):
    make_user("root", password="secret")
    answer = client.post("/accounts/sign-in/", {"username": "root", "password": "secret"})
    assert "system account" in answer.text
    assert get_user(client).is_anonymous


def test_a_user_whose_account_is_gone_is_signed_out(at_site, client, researcher):
    client.force_login(researcher)
    answer = client.get("/accounts/tokens/")
    assert (answer.status_code, "no Unix account" in answer.text) == (403, True)
    assert get_user(client).is_anonymous


def test_a_unix_group_gives_a_role_for_as_long_as_it_is_named(at_site, make_user):
    user = make_user("daemon")
    at_site.SLIPWAY_AUTHOR_GROUPS = [user.unix_user.groups[0]]
    admit(user)
    assert role_of(User.objects.get()) == "author"

    at_site.SLIPWAY_AUTHOR_GROUPS = []
    admit(user)
    assert role_of(User.objects.get()) == "researcher"


def test_admitting_again_costs_no_query(at_site, make_user, django_assert_num_queries):
    user = make_user("daemon")
    admit(user, ["physics"])
    with django_assert_num_queries(0):
        admit(user)
