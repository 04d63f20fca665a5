"""Where this portal lives, and whom it serves."""

import environ

from portal import data_folder

env = environ.Env()

SLIPWAY_DATA = data_folder.location()

# A site serves many people from an account of its own. Otherwise the portal is one person's,
# and acts as whoever started it.
SLIPWAY_SITE: bool = env.bool("SLIPWAY_SITE", False)

# As browsers see them. Proxied apps are other people's code, so they get an origin of their own.
SLIPWAY_ORIGIN: str = env.str("SLIPWAY_ORIGIN", "http://127.0.0.1:8000").rstrip("/")
SLIPWAY_PROXY_ORIGIN: str = env.str("SLIPWAY_PROXY_ORIGIN", "http://127.0.0.1:8001").rstrip("/")

# The ports that the portal's own servers listen on, which the proxy never connects to.
SLIPWAY_PORT: int = env.int("SLIPWAY_PORT", 8000)
SLIPWAY_PROXY_PORT: int = env.int("SLIPWAY_PROXY_PORT", 8001)

SLIPWAY_SURROUNDINGS = "portal.surroundings.surroundings_for"

DEBUG: bool = env.bool("SLIPWAY_DEBUG", False)
TIME_ZONE: str = env.str("SLIPWAY_TIME_ZONE", "UTC")
USE_I18N = False
