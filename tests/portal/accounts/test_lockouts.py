"""A stranger's wrong passwords do not lock a user out, and guessing stays braked."""

from ipaddress import ip_network

import pytest
from django.test import Client

from portal.accounts.models import User

pytestmark = pytest.mark.slow
PASSWORD = "seven green lanterns"
SIGNED_IN, LOCKED = 302, 429


@pytest.fixture
def attempt(make_user, settings):
    make_user("researcher", password=PASSWORD)
    settings.SLIPWAY_FORWARDERS = [ip_network("127.0.0.1")]

    def post(forwarded, password=PASSWORD, browser=None, name="researcher", **more):
        form = {"username": name, "password": password}
        send = (browser or Client()).post
        return send("/accounts/sign-in/", form, HTTP_X_FORWARDED_FOR=forwarded, **more).status_code

    return post


def test_wrong_passwords_lock_only_the_address_that_the_front_saw(attempt):
    for number in range(30):
        attempt(f"10.0.0.{number}, 192.0.2.1", "wrong")
    assert attempt("192.0.2.1") == LOCKED
    assert attempt("192.0.2.2") == SIGNED_IN


@pytest.mark.parametrize("lacking", ["address", "secret", "front"])
def test_the_header_counts_only_from_the_front(attempt, settings, lacking):
    peer = "192.0.2.99" if lacking == "address" else "127.0.0.1"
    settings.SLIPWAY_FRONT_SECRET = "shared" if lacking == "secret" else ""
    if lacking == "front":
        settings.SLIPWAY_FORWARDERS = []
    for number in range(5):
        attempt(f"192.0.2.{number}", "wrong", REMOTE_ADDR=peer)
    assert attempt("192.0.2.200", REMOTE_ADDR=peer) == LOCKED


@pytest.mark.parametrize("form", ["2001:db8::{}", "no address {}", "fe80::1%{}"])
def test_one_machines_addresses_and_nonsense_count_as_one(attempt, form):
    for number in range(5):
        attempt(form.format(number), "wrong")
    assert attempt(form.format(9)) == LOCKED


def test_many_addresses_are_braked_together_but_not_the_users_own_browser(attempt):
    own = Client()
    attempt("192.0.2.1", browser=own)
    own.post("/accounts/sign-out/")
    for number in range(20):
        attempt(f"192.0.2.{number}", "wrong")
    assert attempt("192.0.2.200") == LOCKED
    assert attempt("192.0.2.1", browser=own) == SIGNED_IN


def test_a_known_browser_is_braked_too(attempt):
    own = Client()
    attempt("192.0.2.1", browser=own)
    for number in range(5):
        attempt(f"192.0.2.{number}", "wrong", browser=own)
    assert attempt("192.0.2.200", browser=own) == LOCKED


def test_a_browser_is_known_only_for_its_own_name_and_password(attempt, make_user):
    make_user("other", password=PASSWORD)
    of_other, of_earlier_password = Client(), Client()
    attempt("192.0.2.1", browser=of_other, name="other")
    attempt("192.0.2.1", browser=of_earlier_password)
    user = User.objects.get(username="researcher")
    user.set_password("a new one")
    user.save()
    for _ in range(5):
        attempt("192.0.2.1", "wrong")
    for browser in (of_other, of_earlier_password):
        assert attempt("192.0.2.1", "a new one", browser=browser) == LOCKED
