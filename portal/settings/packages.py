"""Slipway's Django apps."""

PACKAGES = [
    "apps_catalog",
    "portal.accounts",
    "portal.api",
    "portal.clusters",
    "portal.launch",
    "portal.manage",
    "portal.monitoring",
    "portal.proxy",
    "portal.sessions",
]
