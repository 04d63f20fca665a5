"""`slipway serve`: the web server, the proxy, a worker and the periodic tasks, on loopback."""

import argparse
import http.client
import os
import socket
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.conf import settings

from portal.cli import startup
from portal.cli.serve import lock
from portal.cli.serve.ports import LOOPBACK, listen, listen_beside, port_number, port_of
from portal.cli.serve.prepare import prepared
from portal.cli.serve.supervisor import Work, fork, supervise
from portal.core.errors import CannotRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=port_number,
        metavar="N",
        default=os.environ.get("SLIPWAY_PORT", "8000"),
        help="the portal's port (default: 8000; 0 takes any free one)",
    )
    parser.add_argument(
        "--proxy-port",
        type=port_number,
        metavar="N",
        default=os.environ.get("SLIPWAY_PROXY_PORT"),
        help="the port that desktops and web apps are served on (default: the next one)",
    )
    parser.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run apps' templates with your own rights, where bubblewrap cannot run",
    )
    parser.add_argument(
        "--watch",
        type=Path,
        metavar="APP_DIR",
        help="keep a draft in step with this folder, and print its address in the studio",
    )


def run(args: argparse.Namespace) -> int:
    if args.no_sandbox:
        os.environ["SLIPWAY_SANDBOX"] = "0"
    with lock.hold(startup.create_data_folder()) as record:
        web, proxy = _listen(args.port, args.proxy_port)
        with prepared():
            from portal.cli.serve import processes

            record(settings.SLIPWAY_ORIGIN)
            processes.preload()
            _set_up()
            works: dict[str, Work] = {
                "web server": partial(processes.web, web),
                "proxy": partial(processes.proxy, proxy),
                "worker": processes.worker,
                "beat": processes.beat,
            }
            if args.watch:
                from portal.cli.serve.watch import watcher

                works["watcher"] = watcher(args.watch)
            supervise(works, once=_announce)
    return 0


def _listen(port: int, proxy_port: int | None) -> tuple[socket.socket, socket.socket]:
    web = listen(LOOPBACK, port)
    proxy = (
        listen_beside(web) if proxy_port is None else listen(LOOPBACK, proxy_port, "--proxy-port")
    )
    for prefix, listener in (("SLIPWAY", web), ("SLIPWAY_PROXY", proxy)):
        os.environ[f"{prefix}_PORT"] = str(port_of(listener))
        os.environ.setdefault(f"{prefix}_ORIGIN", f"http://{LOOPBACK}:{port_of(listener)}")
    return web, proxy


def _set_up() -> None:
    startup.migrate()
    # In a child, as reading an app may start the renderer's threads, which no fork survives.
    child = fork("set-up", _set_up_starters)
    try:
        child.join()
    finally:
        child.kill()
    if child.exitcode:
        raise CannotRun("The starter apps could not be added, for the reason above.")


def _set_up_starters() -> None:
    from apps_catalog.transfer import starters

    for app in starters.update_untouched():
        print(f"Updated the starter app {app.current}.", file=sys.stderr, flush=True)
    starters.add_missing()


def _announce() -> None:
    from portal.accounts import command_users, links

    while not _answers(settings.SLIPWAY_PORT):
        pass
    if settings.SLIPWAY_SITE:
        print(f"Slipway is running at {settings.SLIPWAY_ORIGIN}", flush=True)
        return
    ports = (settings.SLIPWAY_PORT, settings.SLIPWAY_PROXY_PORT)
    tunnels = " ".join(f"-L {port}:{LOOPBACK}:{port}" for port in ports)
    print(
        f"Slipway is running, with its data in {settings.SLIPWAY_DATA}\n"
        f"From another machine, first run: ssh {tunnels} {socket.gethostname()}\n"
        "Ctrl-C stops it; jobs live on. The link works once, and `slipway link` makes another.",
        file=sys.stderr,
    )
    print(f"Sign in: {links.issue(command_users.owner())}", flush=True)


def _answers(port: int) -> bool:
    """The socket is already listening, so this waits until the web server takes the request."""
    connection = http.client.HTTPConnection(LOOPBACK, port, timeout=5)
    with suppress(OSError, http.client.HTTPException):
        connection.request("GET", "/healthz")
        return bool(connection.getresponse())
    return False
