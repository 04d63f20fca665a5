"""A user of each role, in the test database."""

import pytest
from django.contrib.auth.models import Group

from portal.accounts.models import User


@pytest.fixture
def make_user(db):
    def make(name, *groups, **attributes):
        user = User.objects.create_user(name, **attributes)
        user.groups.set([Group.objects.get_or_create(name=group)[0] for group in groups])
        return user

    return make


@pytest.fixture
def researcher(make_user):
    return make_user("researcher")


@pytest.fixture
def author(make_user):
    return make_user("author", "authors")


@pytest.fixture
def admin(make_user):
    return make_user("admin", "admins", is_staff=True, is_superuser=True)


@pytest.fixture
def at_site(settings):
    """A site whose people are `daemon` and `bin`, which every Linux has. `root` stays refused."""
    settings.SLIPWAY_SITE = True
    settings.SLIPWAY_MIN_UID = 1
    return settings
