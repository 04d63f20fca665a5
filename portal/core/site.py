"""The site that this process serves."""

from dataclasses import replace
from functools import cache

from django.conf import settings

from slipway.model.site import Site
from slipway.site_files import load_site


@cache
def current_site() -> Site:
    """Read once: a change to the cluster files takes a restart."""
    site = load_site()
    if not settings.SLIPWAY_SITE:
        return site
    # A `local` job would run on the portal's own machine.
    clusters = {name: each for name, each in site.clusters.items() if each.adapter != "local"}
    return replace(site, clusters=clusters)
