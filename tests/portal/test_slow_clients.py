import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import pytest

from portal import asgi

FORM_ID = str(uuid.uuid4()).encode()
LEFT = {"type": "http.disconnect"}


def part(body, more_body=True):
    return {"type": "http.request", "body": body, "more_body": more_body}


@pytest.fixture
def preview(monkeypatch):
    """Sends these messages. Gives each turn's form with the messages not yet come, and the body."""

    def send(*messages):
        unsent, seen = list(messages), []

        @asynccontextmanager
        async def turn(form, gives_way):
            seen.append((form, len(unsent)))
            yield

        async def receive():
            return unsent.pop(0)

        async def django(scope, receive, send):
            bodies = [(await receive())["body"] for _ in range(len(unsent) + 1)]
            seen.append(b"".join(bodies))

        monkeypatch.setattr(asgi._line, "turn", turn)
        monkeypatch.setattr(asgi, "_django", django)
        scope = {"method": "POST", "path": "/apps/a/preview/", "headers": []}
        request = asgi._in_turn(scope, "user", receive, None)
        with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop in the main thread
            thread.submit(asyncio.run, request).result()
        return seen

    return send


def test_a_preview_that_comes_in_pieces_takes_its_turn_when_it_is_whole(preview):
    seen = preview(part(b"a=1&session_"), part(b"id=" + FORM_ID), part(b"&b=2", False))
    assert seen == [(("user", FORM_ID), 0), b"a=1&session_id=" + FORM_ID + b"&b=2"]


def test_a_client_that_has_left_takes_no_turn(preview):
    assert preview(part(b"a=1"), LEFT) == []


def test_a_large_upload_is_not_held_in_memory(preview, monkeypatch):
    monkeypatch.setattr(asgi, "_READ_AHEAD_BYTES", 2)
    assert preview(part(b"a"), part(b"b"), part(b"c", False)) == [(None, 1), b"abc"]
