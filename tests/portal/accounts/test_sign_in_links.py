from datetime import timedelta

from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

from portal.accounts import links
from portal.accounts.models import SignInLink


def test_a_link_signs_in_once(client, researcher):
    link = links.issue(researcher)
    assert client.get(link).url == "/"
    assert get_user(client) == researcher

    someone_else = Client()
    answer = someone_else.get(link)
    assert answer.status_code == 403
    assert "slipway link" in answer.text
    assert get_user(someone_else).is_anonymous


def test_opening_it_again_while_signed_in_leads_to_the_catalog(client, researcher):
    link = links.issue(researcher)
    client.get(link)
    assert client.get(link).url == "/"


def test_a_head_request_does_not_use_it_up(client, researcher):
    link = links.issue(researcher)
    client.head(link)
    assert Client().get(link).status_code == 302


def test_an_old_link_is_refused(client, researcher):
    link = links.issue(researcher)
    SignInLink.objects.update(created=timezone.now() - timedelta(hours=25))
    assert client.get(link).status_code == 403


def test_the_database_does_not_hold_the_secret(researcher):
    secret = links.issue(researcher).partition("code=")[2]
    assert secret not in str(list(SignInLink.objects.values()))
