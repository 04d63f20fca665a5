"""The four kinds of process. Each function runs one until it is told to stop."""

import resource
import socket
import sys
from importlib import import_module
from typing import Any

from celery import signals
from django.conf import settings
from django.utils.module_loading import import_string

from portal.core.celery import app
from portal.core.site import current_site
from portal.monitoring import heartbeat

_THREADS_PER_CLUSTER = 8  # more than one cluster's tasks can hold, even if it hangs
_SWITCH_SECONDS = 0.0005  # after each query, a page waits so long for a busy thread to give way


def preload() -> None:
    """Imports, before the forks, what most of the children need."""
    import_module(settings.ROOT_URLCONF)


def web(listener: socket.socket) -> None:
    from portal.clusters.surroundings import close_renderer, renderer

    # Each sandbox takes two files, and the usual soft limit is 1,024.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    sys.setswitchinterval(_SWITCH_SECONDS)
    renderer().warm("jinja")
    renderer().warm("erb")
    try:
        _serve("portal.asgi.application", listener, lifespan="off", ws="none")
    finally:
        close_renderer()


def proxy(listener: socket.socket) -> None:
    from portal.proxy.server.upstream import MAX_MESSAGE_BYTES

    _serve(
        "portal.proxy.server.asgi.application",
        listener,
        lifespan="on",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_ping_timeout=None,  # a slow link under back-pressure answers late
        ws_per_message_deflate=False,  # desktops send images that are already compressed
    )


def _serve(application: str, listener: socket.socket, **options: Any) -> None:
    import uvicorn

    config = uvicorn.Config(
        import_string(application),
        log_config=None,
        access_log=False,  # its lines hold whole URLs, and so tickets and tokens
        proxy_headers=False,  # the peer's own address decides whether its headers are trusted
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
        **options,
    )
    uvicorn.Server(config).run([listener])


def worker() -> None:
    """Not Celery's own program, which answers SIGHUP by running the whole command line again."""
    threads = _THREADS_PER_CLUSTER * (len(current_site().clusters) + 1)
    signals.task_prerun.connect(heartbeat.touch)
    app.WorkController(concurrency=threads, without_mingle=True, without_gossip=True).start()


def beat() -> None:
    from celery.beat import Service

    signals.after_task_publish.connect(heartbeat.touch)
    Service(app, scheduler_cls=app.conf.beat_scheduler).start()
