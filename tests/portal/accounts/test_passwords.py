from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth import get_user
from django.utils import timezone

PASSWORD = "seven green lanterns"


@pytest.fixture
def sign_in(client, make_user):
    make_user("researcher", password=PASSWORD)

    def post(password=PASSWORD, username="researcher", **more):
        return client.post("/accounts/sign-in/", dict(username=username, password=password, **more))

    return post


def test_the_right_password_leads_back_to_the_page_that_was_wanted(client, sign_in):
    assert sign_in(next="/sessions/").url == "/sessions/"
    assert get_user(client).username == "researcher"


def test_it_never_leads_to_another_host(sign_in):
    assert sign_in(next="https://elsewhere.invalid/").url == "/"


def test_a_wrong_password_keeps_the_name_and_is_not_stored(sign_in):
    page = sign_in("nearly the password").text
    assert "username or the password is wrong" in page
    assert 'value="researcher"' in page
    assert "nearly the password" not in page + str(list(AccessAttempt.objects.values()))


def test_five_wrong_passwords_lock_the_account_for_a_while(client, sign_in):
    for _ in range(5):
        sign_in("wrong")
    locked = sign_in()
    assert locked.status_code == 429
    assert "15 minutes" in locked.text
    assert get_user(client).is_anonymous

    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in().status_code == 302


def test_a_lockout_spares_others_at_the_same_address(sign_in):
    for _ in range(6):
        sign_in("wrong", username="author")
    assert sign_in().status_code == 302


def test_a_site_can_turn_passwords_off(client, sign_in, settings):
    settings.SLIPWAY_PASSWORDS = False
    assert 'type="password"' not in sign_in().text
    assert get_user(client).is_anonymous


def test_users_change_their_own_password(client, sign_in):
    sign_in()
    new = "eight blue lanterns"
    form = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
    assert client.post("/accounts/password/", form).status_code == 302
    assert get_user(client).check_password(new)
