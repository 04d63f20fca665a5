"""Counts wrong passwords so that a stranger's guesses do not lock a user out.

They count by name and source. The source is the browser itself if it has signed in under that name
before, and else its address. Other browsers also share a larger count for the name, which slows
someone with many addresses.
"""

import secrets
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from axes.helpers import get_client_username, get_cool_off
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.forms import UsernameField
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from portal.accounts import front
from portal.accounts.models import User

_COOKIE = "slipway_browser"
_REMEMBERED = timedelta(days=365)
_SOURCES_FOR_A_NAME = 4
# django-axes counts by address, so a known browser gets one from a block that no host has.
_BROWSERS = IPv6Network("100::/64")


class Handler(AxesDatabaseHandler):
    def get_failures(self, request: Any, credentials: Any = None) -> int:
        own: int = super().get_failures(request, credentials)
        if _known_browser(request):
            return own
        recent = AccessAttempt.objects.filter(
            username=get_client_username(request, credentials),
            attempt_time__gte=request.axes_attempt_time - get_cool_off(request),
        )
        everyones: int = recent.aggregate(all=Sum("failures_since_start", default=0))["all"]
        return max(own, everyones // _SOURCES_FOR_A_NAME)


def source_of(request: HttpRequest) -> str | None:
    if browser := _known_browser(request):
        return browser
    if not (text := front.visitors_address(request)):
        return None
    address = ip_address(text)
    if isinstance(address, IPv6Address):  # one machine can use any address of its /64
        return str(address.ipv4_mapped or IPv6Address(int(address) >> 64 << 64))
    return text


def remember_browser(response: HttpResponse, user: User) -> HttpResponse:
    """For a browser that has just given the user's password."""
    response.set_signed_cookie(
        _COOKIE,
        str(1 + secrets.randbits(63)),
        salt=_salt(user),
        max_age=_REMEMBERED,
        path=reverse("accounts:sign_in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _known_browser(request: HttpRequest) -> str | None:
    if _COOKIE not in request.COOKIES:
        return None
    name = UsernameField().to_python(request.POST.get("username", "").replace("\0", ""))
    user = User.objects.filter(username=name).first()
    number = user and request.get_signed_cookie(_COOKIE, None, _salt(user), _REMEMBERED)
    return str(_BROWSERS[int(number)]) if number else None


def _salt(user: User) -> str:
    """It changes with the password, so whoever knew an earlier one is a stranger again."""
    return user.get_session_auth_hash()
