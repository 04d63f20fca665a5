"""Chromium. A console error, an uncaught exception or a CSP violation fails the test."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.services.waiting import wait_for

_AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
PATIENCE_MS = 60_000
_REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) =>
  console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`));
"""


def follow(control):
    """Clicks, and waits for the next page's scripts. Its controls are on show before they work."""
    with control.page.expect_navigation():
        control.click()


def hold_request(page, pattern, act):
    """The route of the request that `act` causes, unsent until the test calls `continue_`."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)
    act()
    # Playwright runs handlers only during a call of its own.
    return wait_for(lambda: page.evaluate("true") and held, f"a request for {pattern}")[0]


def assert_accessible(page):
    page.wait_for_load_state()
    # Half-way through a fade, any text has too little contrast.
    page.evaluate(
        """Promise.allSettled(document.getAnimations()
             .filter((each) => each.effect.getComputedTiming().endTime !== Infinity)
             .map((each) => each.finished))"""
    )
    page.evaluate(_AXE.read_text())
    violations = page.evaluate("axe.run({preload: false}).then((result) => result.violations)")
    found = [
        f"{violation['id']}: {node['html'][:200]}\n{node['failureSummary']}"
        for violation in violations
        for node in violation["nodes"]
    ]
    assert not found, "\n\n".join(found)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run: Playwright's event loop would stand in the way of `asyncio.run`."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on the PATH. `make test` installs it."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def expected_errors():
    """Patterns of the console errors that a test provokes. A form's mistakes come as 422."""
    return ["status of 422"]


@pytest.fixture
def new_page(browser, expected_errors):
    """Each page has cookies of its own. Options are those of Playwright's `new_context`."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location['url']})")

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 900}, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(f"{error.error} ({error.page.url})"))
        return context.new_page()

    yield open_page
    unexpected = [text for text in errors if not re.search("|".join(expected_errors), text)]
    for context in contexts:
        context.close()
    assert not unexpected, "The browser reported:\n" + "\n".join(unexpected)


@pytest.fixture
def page(new_page):
    return new_page()
