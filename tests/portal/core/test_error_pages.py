import errno

import pytest
from django.db import OperationalError
from django.test import Client

from portal.accounts import tokens


@pytest.fixture
def fail_with(researcher, monkeypatch):
    def get(error, **headers):
        def fail(*arguments):
            raise error

        monkeypatch.setattr(tokens, "render", fail)
        client = Client(raise_request_exception=False)
        client.force_login(researcher)
        return client.get("/accounts/tokens/", headers=headers)

    return get


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [
        (OperationalError("database or disk is full"), 503, "disk is full"),
        (OSError(errno.ENOSPC, "No space left on device"), 503, "disk is full"),
        (OperationalError("connection refused"), 503, "database does not answer"),
        (ValueError("inner detail"), 500, "log has the cause"),
    ],
)
def test_a_failure_says_what_kind_it_is_and_no_more(fail_with, error, status, cause):
    answer = fail_with(error)
    assert (answer.status_code, cause in answer.text) == (status, True)
    assert str(error) not in answer.text


def test_an_open_page_is_told_in_plain_words(fail_with):
    assert fail_with(ValueError(), HX_Request="true")["Content-Type"] == "text/plain"


def test_an_unknown_address_gets_a_page_or_json(client, db):
    assert "no such page" in client.get("/nowhere/").text
    assert "no such route" in client.get("/api/v1/nowhere").json()["detail"]


def test_a_form_without_its_csrf_token_changes_nothing(researcher):
    client = Client(enforce_csrf_checks=True)
    client.force_login(researcher)
    assert "form has expired" in client.post("/accounts/tokens/", {"name": "x"}).text
    assert not researcher.api_tokens.exists()
