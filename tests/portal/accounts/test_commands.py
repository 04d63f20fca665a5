import argparse
from datetime import timedelta

import pytest

import slipway.user
from apps_catalog.access.roles import role_of
from apps_catalog.models import AuditEntry
from portal.accounts import command_users
from portal.accounts.models import ApiToken, User
from portal.cli.commands import add_user, link, token
from portal.core.errors import CannotRun

pytestmark = pytest.mark.django_db
OWN_NAME = slipway.user.User.current().name


def _run(command, *words):
    command.add_arguments(parser := argparse.ArgumentParser())
    return command.run(parser.parse_args(words))


def test_a_name_that_differs_only_in_case_is_refused(researcher):
    with pytest.raises(CannotRun, match="“researcher” already exists"):
        _run(add_user, "Researcher", "--no-password")


@pytest.mark.parametrize("name", [OWN_NAME, OWN_NAME.upper()])
def test_whoever_runs_the_portal_is_not_added_without_their_rights(name):
    with pytest.raises(CannotRun, match="is its admin"):
        _run(add_user, name, "--no-password")


def test_whoever_runs_a_portal_without_admins_is_its_admin_again(make_user):
    make_user(OWN_NAME, is_active=False)
    assert role_of(command_users.owner()) == "admin"


def test_update_is_the_way_back_and_keeps_the_password(at_site, make_user):
    make_user("daemon", password="as before", is_active=False)
    _run(add_user, "daemon", "--update", "--role", "admin")
    user = User.objects.get()
    assert role_of(user) == "admin" and user.check_password("as before")
    assert AuditEntry.objects.get(action="changed a user's groups").detail == "Joined admins."


def test_update_does_not_pretend_to_take_a_password_away(researcher):
    with pytest.raises(CannotRun, match="leaves the password"):
        _run(add_user, "researcher", "--update", "--no-password")


def test_update_demotes_any_admin_but_the_last(admin, make_user):
    with pytest.raises(CannotRun, match="no admin"):
        _run(add_user, "admin", "--update", "--role", "author")
    make_user("second", "admins")
    _run(add_user, "admin", "--update", "--role", "author")
    assert role_of(User.objects.get(username="admin")) == "author"


def test_a_sign_in_link_is_audited(researcher):
    _run(link, "--user", "researcher")
    assert AuditEntry.objects.get(action="made a sign-in link").subject == "researcher"


@pytest.mark.parametrize(("words", "days"), [((), 90), (("--days", "3"), 3)])
def test_a_token_has_a_lifetime(words, days):
    _run(token, *words)
    made = ApiToken.objects.get()
    assert round((made.expires - made.created) / timedelta(days=1)) == days


@pytest.mark.parametrize("days", ["0", "366", "soon"])
def test_a_lifetime_out_of_range_is_refused(days, capsys):
    with pytest.raises(SystemExit):
        _run(token, "--days", days)
    assert "from 1 to 365" in capsys.readouterr().err
