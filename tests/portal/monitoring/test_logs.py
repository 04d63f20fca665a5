import json
import logging
import sys

import pytest

from portal.accounts import links
from portal.monitoring.logs import Json, Text


def _record(message, **extra):
    return logging.makeLogRecord({"msg": message, "levelname": "INFO", "name": "portal", **extra})


def test_a_line_is_json_with_the_session_id_and_no_other_extras():
    line = json.loads(Json().format(_record("a\nb", session_id="abc", request="POST password")))
    assert (line["message"], line["session_id"]) == ("a\nb", "abc")
    assert "request" not in line


@pytest.mark.parametrize("formatter", [Json(), Text()])
@pytest.mark.parametrize(
    "text",
    [
        "redis://:SECRET@host",
        "Bearer SECRET0123456789",
        "/link/?code=SECRET",
        "slipway_SECRET" + "x" * 37,
    ],
)
def test_a_secret_in_an_error_is_masked(formatter, text):
    try:
        raise ValueError(text)
    except ValueError:
        assert "SECRET" not in formatter.format(_record(text, exc_info=sys.exc_info()))


def test_a_request_is_logged_by_its_route_and_never_its_query(client, researcher, caplog):
    caplog.set_level("INFO", "portal.monitoring.requests")
    client.get(links.issue(researcher))
    client.get("/accounts/tokens/")
    link, page = (json.loads(Json().format(record)) for record in caplog.records)
    assert (link["route"], link["status"]) == ("/accounts/link/", 302)
    assert page["user"] == "researcher"
