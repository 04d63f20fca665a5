"""Logs go to standard error: JSON with a line for each request at a site, else terse text."""

from portal.settings.environment import SLIPWAY_SITE, env

_FORMAT: str = env.str("SLIPWAY_LOG_FORMAT", "json" if SLIPWAY_SITE else "text").lower()
_LEVEL: str = env.str("SLIPWAY_LOG_LEVEL", "info").upper()
if _FORMAT not in ("json", "text"):
    raise ValueError(f"SLIPWAY_LOG_FORMAT must be json or text, not {_FORMAT!r}.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"chosen": {"()": f"portal.monitoring.logs.{_FORMAT.title()}"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "chosen"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": _LEVEL} for name in ("portal", "apps_catalog", "slipway")},
        "portal.monitoring.requests": {"level": _LEVEL if _FORMAT == "json" else "WARNING"},
        "django": {"handlers": [], "level": "WARNING"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # the page says what to set
        "django.request": {"level": "ERROR"},
    },
}
