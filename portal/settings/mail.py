"""The mail server. With none, no mail is stored or sent."""

from urllib.parse import urlsplit

from portal.settings.environment import SLIPWAY_ORIGIN, env

EMAIL_URL: str = env.str("EMAIL_URL", "")
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL: str = (
    env.str("SLIPWAY_MAIL_FROM", "") or f"Slipway <slipway@{urlsplit(SLIPWAY_ORIGIN).hostname}>"
)
SLIPWAY_MAIL_DOMAIN: str = env.str("SLIPWAY_MAIL_DOMAIN", "").lstrip("@")

if EMAIL_URL:
    globals().update(env.email_url("EMAIL_URL"))
