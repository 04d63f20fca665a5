"""The ways to sign in."""

from portal.settings.environment import env

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "accounts:sign_in"

SLIPWAY_MIN_UID: int = env.int("SLIPWAY_MIN_UID", 1000)  # lower ones are system accounts
