"""The site that this process serves. Settings are read once, and cluster files when they change."""

import logging
import threading
import time
from collections.abc import Iterable

from django.conf import settings
from django.http import HttpRequest

from portal.core.cluster_files import ClusterFiles
from slipway.model.diagnostics import Diagnostic
from slipway.model.site import Site
from slipway.site_files import load_settings

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1.0  # between looks at the cluster files


class _CurrentSite:
    """Gives the same `Site` until a file changes, so that it can be the key of a cache."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: ClusterFiles | None = None
        self._look_at = 0.0

    def __call__(self) -> Site:
        files = self._loaded()
        # While one thread looks, the others go on with the site as it was.
        if time.monotonic() >= self._look_at and self._lock.acquire(blocking=False):
            try:
                before = files.site
                files.look()
            finally:
                self._look_at = time.monotonic() + LOOK_SECONDS
                self._lock.release()
            if files.site is not before:
                logger.info("The clusters are now: %s", ", ".join(files.site.clusters) or "none")
                log_diagnostics(x for x in files.site.diagnostics if x not in before.diagnostics)
        return files.site

    def as_last_read(self) -> Site:
        return self._loaded().site

    def cache_clear(self) -> None:
        """The next call reads everything, as a new process would."""
        self._files = None

    def _loaded(self) -> ClusterFiles:
        if files := self._files:
            return files
        with self._lock:
            if not self._files:
                copies = settings.SLIPWAY_DATA / "clusters"
                self._files = ClusterFiles(load_settings(), copies, is_shared=settings.SLIPWAY_SITE)
                self._look_at = time.monotonic() + LOOK_SECONDS
            return self._files


current_site = _CurrentSite()


def log_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for found in diagnostics:
        level = logging.INFO if found.severity == "note" else logging.WARNING
        logger.log(level, "%s: %s %s", found.place or "Site", found.message, found.fix or "")


def context(request: HttpRequest) -> dict[str, object]:
    """For admins' pages. Templates call it, so a fragment that does not use it costs nothing."""
    return {"site_faults": lambda: [x for x in current_site().diagnostics if x.severity != "note"]}
