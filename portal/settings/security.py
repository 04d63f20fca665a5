"""The secret key, hosts, cookies and the content security policy."""

from urllib.parse import urlsplit

from csp.constants import NONCE, NONE, SELF

from portal.core import data_folder
from portal.settings.environment import (
    SLIPWAY_DATA,
    SLIPWAY_ORIGIN,
    SLIPWAY_PROXY_ORIGIN,
    env,
)
from portal.settings.sign_in import LOGOUT_REDIRECT_URL

SECRET_KEY: str = env.str("SLIPWAY_SECRET_KEY", "") or data_folder.secret_key(SLIPWAY_DATA)

# Any port will do on loopback, so an `ssh -L` tunnel may use another one at its near end.
ALLOWED_HOSTS = [urlsplit(SLIPWAY_ORIGIN).hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SLIPWAY_ORIGIN]

# Browsers share cookies between ports, so these must not clash with those of a proxied app.
SESSION_COOKIE_NAME = "slipway_session"
CSRF_COOKIE_NAME = "slipway_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

# Browsers hold the redirect that follows a form, such as Sign out, to form-action as well.
_SIGN_OUT = urlsplit(LOGOUT_REDIRECT_URL)
_SIGN_OUT_ORIGINS = [f"{_SIGN_OUT.scheme}://{_SIGN_OUT.netloc}"] if _SIGN_OUT.netloc else []

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF, NONCE],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "form-action": [SELF, SLIPWAY_PROXY_ORIGIN, *_SIGN_OUT_ORIGINS],
        "frame-src": [SELF, SLIPWAY_PROXY_ORIGIN],
        "frame-ancestors": [NONE],
        "base-uri": [NONE],
        "object-src": [NONE],
    }
}

if SLIPWAY_ORIGIN.startswith("https:"):
    # The prefix stops an app on the proxy's host name from planting a cookie for the portal.
    SESSION_COOKIE_NAME = f"__Host-{SESSION_COOKIE_NAME}"
    CSRF_COOKIE_NAME = f"__Host-{CSRF_COOKIE_NAME}"
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = env.int("SLIPWAY_HSTS_SECONDS", 365 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
