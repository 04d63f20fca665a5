"""The ways to sign in, and what makes a user an author or an admin."""

import re
from datetime import timedelta
from ipaddress import ip_network

from portal.settings.environment import SLIPWAY_ORIGIN, SLIPWAY_SITE, env


def _names(variable: str) -> list[str]:
    return [name.strip() for name in env.list(variable, default=[]) if name.strip()]


AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL: str = env.str("SLIPWAY_SIGN_OUT_URL", "accounts:sign_in")
SESSION_COOKIE_AGE = int(env.float("SLIPWAY_SIGN_IN_HOURS", 14 * 24) * 3600)

SLIPWAY_MIN_UID: int = env.int("SLIPWAY_MIN_UID", 1000)  # lower ones are system accounts
# Groups of Unix, of the front proxy or of the OIDC provider.
SLIPWAY_ADMIN_GROUPS = _names("SLIPWAY_ADMIN_GROUPS")
SLIPWAY_AUTHOR_GROUPS = _names("SLIPWAY_AUTHOR_GROUPS")
# A name from the front proxy or the provider must match in full. Its first group is the account.
SLIPWAY_USER_PATTERN: str = env.str("SLIPWAY_USER_PATTERN", "(.+)")
try:
    re.compile(SLIPWAY_USER_PATTERN)
except re.error as error:
    raise ValueError(f"SLIPWAY_USER_PATTERN is no regular expression: {error}.") from None

# Local accounts.
SLIPWAY_PASSWORDS: bool = env.bool("SLIPWAY_PASSWORDS", True)
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "portal.accounts.backend.Accounts",  # stored sign-ins name this path
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
AXES_FAILURE_LIMIT: int = env.int("SLIPWAY_LOCKOUT_FAILURES", 5)
AXES_COOLOFF_TIME = timedelta(minutes=env.int("SLIPWAY_LOCKOUT_MINUTES", 15))
AXES_HANDLER = "portal.accounts.lockouts.Handler"
AXES_CLIENT_IP_CALLABLE = "portal.accounts.lockouts.source_of"
# Never the address alone: a whole campus may have the same one.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_USERNAME_FORM_FIELD = "username"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_VERBOSE = AXES_ENABLE_ADMIN = False

# A front proxy that has signed the user in.
SLIPWAY_USER_HEADER: str = env.str("SLIPWAY_USER_HEADER", "")
SLIPWAY_GROUPS_HEADER: str = env.str("SLIPWAY_GROUPS_HEADER", "")
SLIPWAY_FRONT_ADDRESSES = [ip_network(each) for each in _names("SLIPWAY_FRONT_ADDRESSES")]
SLIPWAY_FRONT_SECRET: str = env.str("SLIPWAY_FRONT_SECRET", "")
if SLIPWAY_USER_HEADER and not (SLIPWAY_FRONT_ADDRESSES or SLIPWAY_FRONT_SECRET):
    raise ValueError(
        "Anyone could send SLIPWAY_USER_HEADER. "
        "Set SLIPWAY_FRONT_SECRET, SLIPWAY_FRONT_ADDRESSES or both."
    )

# Whose X-Forwarded-For names the visitor. A site has a front, as has a portal with TLS, and it is
# on this host unless a setting says how to know it.
SLIPWAY_FORWARDERS = [ip_network(each) for each in _names("SLIPWAY_FORWARDERS")]
SLIPWAY_FORWARDERS = SLIPWAY_FORWARDERS or SLIPWAY_FRONT_ADDRESSES
_HAS_FRONT = SLIPWAY_SITE or SLIPWAY_ORIGIN.startswith("https:")
if _HAS_FRONT and not (SLIPWAY_FORWARDERS or SLIPWAY_FRONT_SECRET):
    SLIPWAY_FORWARDERS = [ip_network("127.0.0.1"), ip_network("::1")]

# OpenID Connect. The endpoints come from the issuer's discovery document.
SLIPWAY_OIDC_ISSUER: str = env.str("SLIPWAY_OIDC_ISSUER", "")
SLIPWAY_OIDC_NAME: str = env.str("SLIPWAY_OIDC_NAME", "your organisation")
SLIPWAY_OIDC_USER_CLAIM: str = env.str("SLIPWAY_OIDC_USER_CLAIM", "preferred_username")
SLIPWAY_OIDC_GROUPS_CLAIM: str = env.str("SLIPWAY_OIDC_GROUPS_CLAIM", "groups")
OIDC_RP_CLIENT_ID: str = env.str("SLIPWAY_OIDC_CLIENT_ID", "")
OIDC_RP_CLIENT_SECRET: str = env.str("SLIPWAY_OIDC_CLIENT_SECRET", "")
OIDC_RP_SCOPES: str = env.str("SLIPWAY_OIDC_SCOPES", "openid profile email")
OIDC_RP_SIGN_ALGO: str = env.str("SLIPWAY_OIDC_ALGORITHM", "RS256")
OIDC_AUTHENTICATION_CALLBACK_URL = "accounts:oidc_callback"
OIDC_TOKEN_USE_BASIC_AUTH = OIDC_USE_PKCE = True
OIDC_TIMEOUT = 10
if SLIPWAY_OIDC_ISSUER and not (OIDC_RP_CLIENT_ID and OIDC_RP_CLIENT_SECRET):
    raise ValueError("OIDC needs SLIPWAY_OIDC_CLIENT_ID and SLIPWAY_OIDC_CLIENT_SECRET.")
