"""The portal's Django apps, each of which has routes."""

PACKAGES = [
    "portal.accounts",
    "portal.api",
    "portal.clusters",
    "portal.launch",
    "portal.manage",
    "portal.monitoring",
    "portal.proxy",
    "portal.sessions",
]
