"""Where this portal lives, and whom it serves."""

from typing import Any
from urllib.parse import urlsplit

import environ

from portal.core import data_folder


class _Env(environ.Env):  # type: ignore[misc]
    def get_value(self, var: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_value(var, *args, **kwargs)
        except ValueError as error:
            raise ValueError(f"{var} cannot be read: {error}.") from None


env = _Env()

SLIPWAY_DATA = data_folder.location()

# A site serves many people from an account of its own. Otherwise the portal is one person's,
# and acts as whoever started it.
SLIPWAY_SITE: bool = env.bool("SLIPWAY_SITE", False)


def _origin(variable: str, port: int) -> str:
    default = f"{'https' if SLIPWAY_SITE else 'http'}://127.0.0.1:{port}"
    origin: str = (env.str(variable, "").strip() or default).rstrip("/").lower()
    parts = urlsplit(origin)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path:
        raise ValueError(f"{variable} must look like https://host or https://host:port.")
    if SLIPWAY_SITE and parts.scheme == "http" and parts.hostname not in ("127.0.0.1", "localhost"):
        raise ValueError(f"At a site, {variable} must begin with https:// or be on loopback.")
    return origin.removesuffix(":443" if parts.scheme == "https" else ":80")


# As browsers see them. Proxied apps are other people's code, so they get an origin of their own.
SLIPWAY_ORIGIN = _origin("SLIPWAY_ORIGIN", 8000)
SLIPWAY_PROXY_ORIGIN = _origin("SLIPWAY_PROXY_ORIGIN", 8001)
if SLIPWAY_ORIGIN == SLIPWAY_PROXY_ORIGIN:
    raise ValueError("SLIPWAY_PROXY_ORIGIN must have another host or port than SLIPWAY_ORIGIN.")

# The ports that the portal's own servers listen on, which the proxy never connects to.
SLIPWAY_PORT: int = env.int("SLIPWAY_PORT", 8000)
SLIPWAY_PROXY_PORT: int = env.int("SLIPWAY_PROXY_PORT", 8001)

SLIPWAY_SURROUNDINGS = "portal.clusters.surroundings.surroundings_for"
SLIPWAY_LIVE_FORM = "portal.launch.studio_preview.live_form"

DEBUG: bool = env.bool("SLIPWAY_DEBUG", False)
TIME_ZONE: str = env.str("SLIPWAY_TIME_ZONE", "UTC")
USE_I18N = False
