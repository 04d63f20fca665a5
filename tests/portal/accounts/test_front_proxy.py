from ipaddress import ip_network

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group

from apps_catalog.access.roles import role_of
from apps_catalog.models import AuditEntry
from portal.accounts import thread_shares
from portal.accounts.models import User


@pytest.fixture
def visit(at_site, client, db):
    at_site.SLIPWAY_USER_HEADER = "X-Remote-User"
    at_site.SLIPWAY_GROUPS_HEADER = "X-Remote-Groups"
    at_site.SLIPWAY_FRONT_SECRET = "shared"

    def get(name, groups="", secret="shared", address="127.0.0.1"):
        headers = {"X-Remote-User": name, "X-Remote-Groups": groups, "X-Slipway-Secret": secret}
        return client.get("/accounts/tokens/", headers=headers, REMOTE_ADDR=address)

    return get


def test_the_header_signs_a_new_user_in(client, visit):
    assert visit("daemon").status_code == 200
    user = get_user(client)
    assert (user.unix_name, role_of(user)) == ("daemon", "researcher")
    assert not user.has_usable_password()


@pytest.mark.parametrize("secret", ["", "wrong"])
def test_without_the_secret_the_header_counts_for_nothing(visit, secret):
    assert visit("daemon", secret=secret).status_code == 302
    assert not User.objects.exists()


def test_only_listed_addresses_are_believed(visit, settings):
    settings.SLIPWAY_FRONT_SECRET = ""
    settings.SLIPWAY_FRONT_ADDRESSES = [ip_network("127.0.1.0/24")]
    assert visit("daemon").status_code == 302
    assert visit("daemon", address="127.0.1.7").status_code == 200


def test_the_user_follows_the_header(client, visit):
    visit("daemon")
    visit("bin")
    assert get_user(client).username == "bin"
    assert visit("").status_code == 302


@pytest.mark.parametrize("name", ["root", "no-such-account", "daemon,bin", "-oProxyCommand"])
def test_a_name_without_a_usable_account_is_refused(visit, name):
    assert visit(name).status_code == 403
    assert not User.objects.exists()


def test_a_pattern_takes_the_account_out_of_the_name(client, visit, settings):
    settings.SLIPWAY_USER_PATTERN = r"(\w+)@example\.edu"
    assert visit("daemon@example.edu.invalid").status_code == 403
    visit("daemon@example.edu")
    assert get_user(client).username == "daemon"


def test_groups_come_and_go_but_those_an_admin_added_stay(client, visit, settings):
    settings.SLIPWAY_ADMIN_GROUPS = ["hpc-staff"]
    visit("daemon", "physics, hpc-staff")
    assert role_of(get_user(client)) == "admin"
    get_user(client).groups.add(Group.objects.create(name="matlab"))

    visit("daemon", "physics")
    assert {group.name for group in get_user(client).groups.all()} == {"physics", "matlab"}


def test_an_outside_group_that_is_called_admins_gives_no_role(client, visit):
    visit("daemon", "admins,authors")
    assert role_of(get_user(client)) == "researcher"


def test_a_user_who_is_switched_off_stays_out(visit, make_user):
    make_user("daemon", is_active=False)
    assert "switched off" in visit("daemon").text


def test_a_local_account_of_someone_else_is_not_taken_over(visit, make_user):
    make_user("bin", "admins", password="secret", unix_name="daemon")
    assert visit("bin").status_code == 403


def test_a_name_that_differs_only_in_case_makes_no_second_user(visit, make_user):
    make_user("Daemon", unix_name="bin")
    assert "only in letter case" in visit("daemon").text
    assert User.objects.count() == 1


def test_the_users_and_groups_that_sign_in_makes_are_audited(visit, settings):
    settings.SLIPWAY_ADMIN_GROUPS = ["staff"]
    for groups in ("staff", "staff", ""):
        visit("daemon", groups)
    entries = AuditEntry.objects.order_by("id")
    assert [(each.action, each.subject, each.detail.split(".")[0]) for each in entries] == [
        ("added a user", "daemon", "At their first sign-in"),
        ("made a group", "admins", "As the sign-in or the Unix groups say"),
        ("made a group", "staff", "As the sign-in or the Unix groups say"),
        ("changed a user's groups", "daemon", "Joined admins, staff"),
        ("changed a user's groups", "daemon", "Left admins, staff"),
    ]


def test_requests_without_a_cookie_count_towards_the_named_users_threads(client, visit, rf):
    visit("daemon")
    for secret, user_id in [("shared", str(get_user(client).pk)), ("wrong", None)]:
        request = rf.get("/", headers={"X-Remote-User": "daemon", "X-Slipway-Secret": secret})
        assert thread_shares.user_of(request) == user_id
