"""What every page knows of its user's role."""

from functools import partial

from django.http import HttpRequest

from apps_catalog.access import roles


def role(request: HttpRequest) -> dict[str, object]:
    """Templates call these, so a fragment that uses neither costs no query."""
    if not hasattr(request, "user"):  # an error page, before the user was known
        return {}
    return {
        "is_author": partial(roles.is_author, request.user),
        "is_admin": partial(roles.is_admin, request.user),
    }
