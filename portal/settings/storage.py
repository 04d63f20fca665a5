"""The database and the caches: no server by default, else DATABASE_URL and REDIS_URL."""

from typing import Any

from portal.core import data_folder
from portal.settings.environment import SLIPWAY_DATA, env

REDIS_URL: str = env.str("REDIS_URL", "")


def _database() -> dict[str, Any]:
    database: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SLIPWAY_DATA / data_folder.DATABASE,
    }
    if url := env.str("DATABASE_URL", ""):
        database = env.db_url_config(url)
    if database["ENGINE"].endswith("sqlite3"):
        # WAL needs memory that all processes share, which a network file system does not give.
        on_network = data_folder.is_on_network(SLIPWAY_DATA)
        journal = "DELETE" if on_network else "WAL"
        database["OPTIONS"] = {
            # Without secure_delete, what is deleted stays in the file's free pages.
            "init_command": f"PRAGMA journal_mode={journal}; PRAGMA secure_delete=ON",
            "transaction_mode": "IMMEDIATE",  # writers queue up, where they would fail at once
            "timeout": 30,
        }
    else:
        database["OPTIONS"] = {"connect_timeout": 5, **database.get("OPTIONS", {})}
    return database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Without Redis, "default" is in the web process's memory, so that previewed Plans and their
# passwords stay off the disk. "shared" is for what the web server and the workers tell each other.
_CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 2000},
    },
    "shared": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": SLIPWAY_DATA / "cache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}
_REDIS = {
    "BACKEND": "portal.core.redis_cache.SharedRedisCache",
    "LOCATION": REDIS_URL,
    "OPTIONS": {"socket_connect_timeout": 2, "socket_timeout": 2},
}
# Entries outlive an upgrade. Raise the version when a cached class moves or changes its shape.
CACHES = {
    alias: (_REDIS if REDIS_URL else cache) | {"KEY_PREFIX": f"slipway-{alias}", "VERSION": 3}
    for alias, cache in _CACHES.items()
}
