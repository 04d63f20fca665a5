import asyncio
import threading

from django.http import HttpResponse

from portal.cli.serve import handover


def answers_to(paths, view):
    def application(environ, start_response):
        start_response("200 OK", [])
        return HttpResponse(view(environ["PATH_INFO"]))

    async def post(server, path):
        sent = asyncio.Queue()
        scope = {"type": "http", "method": "POST", "path": path, "http_version": "1.1"}
        scope |= {"query_string": b"", "headers": [(b"content-length", b"1")]}
        await server(scope, lambda: asyncio.sleep(0, {"body": b"x"}), sent.put)
        return [sent.get_nowait() for _ in range(2)][1]["body"].decode()

    async def post_all():
        server = handover.Handover(application, workers=4)
        return await asyncio.gather(*(post(server, path) for path in paths))

    return asyncio.run(post_all())


def test_previews_run_one_after_another(monkeypatch):
    monkeypatch.setattr(handover, "_TURN_SECONDS", 60)
    second_began = threading.Event()

    def view(path):
        return second_began.wait(0.1) if path == "/a/preview/" else second_began.set()

    assert answers_to(["/a/preview/", "/b/preview/"], view)[0] == "False"


def test_a_preview_that_waits_holds_up_no_other():
    both = threading.Barrier(2, timeout=30)

    assert sorted(answers_to(["/a/preview/", "/b/preview/"], lambda _: both.wait())) == ["0", "1"]
