"""What every server command does before it forks."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from portal.cli import startup
from portal.cli.serve.supervisor import exit_on_signals
from portal.core.errors import CannotRun
from slipway.model.diagnostics import Refused


@contextmanager
def prepared() -> Iterator[None]:
    """Django is loaded, the settings are sound, and the children can pool their metrics."""
    exit_on_signals()
    metrics = tempfile.mkdtemp(prefix="slipway-metrics-")
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    try:
        startup.load_django()
        _check_settings()
        _read_site()
        yield
    finally:
        shutil.rmtree(metrics, ignore_errors=True)


def _check_settings() -> None:
    if settings.SLIPWAY_SITE and os.geteuid() == 0:
        raise CannotRun("A site's portal never runs as root. Start it from an account of its own.")
    if settings.SLIPWAY_SITE and settings.DEBUG:
        raise CannotRun("A site would show its secrets on error pages. Unset SLIPWAY_DEBUG.")
    if not settings.SLIPWAY_SITE and (settings.SLIPWAY_USER_HEADER or settings.SLIPWAY_OIDC_ISSUER):
        raise CannotRun(
            "Everyone who signed in would run jobs as you. Set SLIPWAY_SITE=1 to map them to "
            "their own Unix accounts."
        )


def _read_site() -> None:
    from portal.core.site import current_site, log_diagnostics

    try:
        site = current_site()
    except (Refused, ValueError) as error:
        raise CannotRun(str(error)) from None
    if settings.SLIPWAY_SITE and not site.sandbox:
        raise CannotRun("A site cannot run templates without the sandbox. Turn it on again.")
    log_diagnostics(site.diagnostics)
