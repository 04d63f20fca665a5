"""Slipway's Django apps. Each may declare settings and periodic tasks in its own settings.py."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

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


def own_settings() -> dict[str, Any]:
    """Their SLIPWAY_* names, and their PERIODIC_TASKS joined into one schedule."""
    found: dict[str, Any] = {"CELERY_BEAT_SCHEDULE": {}}
    for module in (f"{package}.settings" for package in PACKAGES):
        names = vars(import_module(module)) if find_spec(module) else {}
        found |= {name: value for name, value in names.items() if name.startswith("SLIPWAY_")}
        found["CELERY_BEAT_SCHEDULE"] |= names.get("PERIODIC_TASKS", {})
    return found
