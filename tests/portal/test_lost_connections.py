import asyncio
from concurrent.futures import ThreadPoolExecutor

from a2wsgi import WSGIMiddleware
from django.core.handlers.wsgi import WSGIRequest
from django.http import UnreadablePostError

from portal import asgi


def test_a_form_that_was_cut_off_is_not_taken_for_a_whole_one(monkeypatch):
    read = []

    def django(environ, start_response):
        try:
            read.append(WSGIRequest(environ).body)
        except UnreadablePostError:
            read.append("nothing")
        start_response("200 OK", [])
        return []

    async def post():
        messages = asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": b"hours=1", "more_body": True})
        messages.put_nowait({"type": "http.disconnect"})
        scope = {"type": "http", "method": "POST", "path": "/healthz", "http_version": "1.1"}
        scope |= {"query_string": b"", "headers": [(b"content-length", b"8")]}
        await asgi.application(scope, messages.get, asyncio.Queue().put)

    monkeypatch.setattr(asgi, "_django", WSGIMiddleware(django))
    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop in the main thread
        thread.submit(asyncio.run, post()).result()

    assert read == ["nothing"]
