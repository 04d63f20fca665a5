"""From the job's writing connection.yml to Connect in Chromium, on a real Slurm.

Each session has a tab of its own, so that none is refreshed sooner for another's sake.
"""

import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from playwright.sync_api import BrowserContext, sync_playwright

from bench.catalog import own_app, publish
from bench.clusters import real_slurm
from bench.run import Run
from bench.served import served
from bench.table import Figure, Line, Target
from bench.visitor import OpenForm, Visitor
from portal.sessions.models import Session
from slipway.model.session_files import CONNECTION

_STARTS = {"an app that takes 3 to 6 s to start": (3, 6), "an app that is ready at once": (0, 0)}
_NOTE_CONNECT = """
new MutationObserver(() => {
  if (document.querySelector("[id^=connect-area-]")) window.connectShownAt ??= Date.now();
}).observe(document, {childList: true, subtree: true});
"""
_chance = random.Random(1)


def measure(run: Run) -> Iterator[Line]:
    publish(own_app("web"))
    with real_slurm(run), served(run) as portal:
        visitor = Visitor(portal.port)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tabs = browser.new_context(base_url=portal.url)
            name = settings.SESSION_COOKIE_NAME
            tabs.add_cookies([{"name": name, "value": visitor.sign_in, "url": portal.url}])
            tabs.add_init_script(_NOTE_CONNECT)
            shown = {
                what: _shown_at(tabs, visitor, seconds, run.count(10))
                for what, seconds in _STARTS.items()
            }
    interval = Figure("the polling interval", [settings.SLIPWAY_QUICK_POLL_SECONDS], "s")
    for what, times in shown.items():
        waits = [at - _ready_at(session_id) for session_id, at in times.items()]
        figure = Figure(f"Job ready to Connect shown, {what}", waits, "s")
        yield Line(figure, interval, Target("at most", 1, "p95"))


def _shown_at(
    tabs: BrowserContext, visitor: Visitor, seconds: tuple[float, float], count: int
) -> dict[str, float]:
    pages, shown = {}, {}
    for _ in range(count):
        page, form = tabs.new_page(), OpenForm(visitor, "web")
        form.change("seconds", f"{_chance.uniform(*seconds):.2f}")
        time.sleep(_chance.uniform(0, 0.7))  # out of step with the polls
        form.launch()
        page.goto(f"/sessions/{form.session_id}/")
        pages[form.session_id] = page
    for session_id, page in pages.items():
        noted = page.wait_for_function("() => window.connectShownAt", polling=200, timeout=90_000)
        shown[session_id] = noted.json_value() / 1000
        page.close()
    return shown


def _ready_at(session_id: str) -> float:
    return Path(Session.objects.get(pk=session_id).path(CONNECTION)).stat().st_mtime
