"""The site that this process serves."""

from functools import cache

from django.conf import settings

from slipway.model.site import Site
from slipway.schedulers.registry import without_local_clusters
from slipway.site_files import load_site


@cache
def current_site() -> Site:
    """Read once: a change to the cluster files takes a restart."""
    site = load_site()
    return without_local_clusters(site) if settings.SLIPWAY_SITE else site
