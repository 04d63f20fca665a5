"""People in Django's admin. Every change is audited."""

from portal.accounts.admin import groups, lockouts, tokens, users  # noqa: F401
