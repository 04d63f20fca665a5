"""What holds for every test. Each module of tests/services/ is a plugin with fixtures."""

import gc
import os
import sys
from pathlib import Path

import django
import pytest
from django.core.cache import caches
from hypothesis import HealthCheck, settings

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
# Playwright keeps an event loop in the main thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
django.setup()

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

pytest.register_assert_rewrite("tests.services")
pytest_plugins = ["tests.selection"] + [
    f"tests.services.{path.stem}"
    for path in sorted((Path(__file__).parent / "services").glob("[!_]*.py"))
]


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks through all the tests and their modules
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _nothing_left_from_other_tests():
    yield
    for cache in caches.all():  # changed settings drop the objects, but not what they held
        cache.clear()
    if surroundings := sys.modules.get("portal.clusters.surroundings"):
        surroundings.close_renderer()
    if site := sys.modules.get("portal.core.site"):
        site.current_site.cache_clear()


def _fail_if_skipped(report):
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"A skipped test counts as a failure: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
