"""What a front proxy says: who the user is, and where a visitor is."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address

from django.conf import settings
from django.contrib.auth import logout
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from portal.accounts import admission
from portal.accounts.backend import sign_in
from portal.accounts.models import User

_SECRET_HEADER = "x-slipway-secret"
_SIGNED_IN_BY_HEADER = "signed_in_by_header"


def follow_header(request: HttpRequest) -> None:
    """Signs in the user that it names, and signs them out once it names nobody."""
    if not (name := named_user(request)):
        if request.session.get(_SIGNED_IN_BY_HEADER):
            logout(request)
        return
    name = admission.username_for(name)
    current = request.user
    is_same = isinstance(current, User) and current.username == name
    user = current if isinstance(current, User) and is_same else admission.vouched_user(name)
    groups = request.headers.get(settings.SLIPWAY_GROUPS_HEADER, "")
    admission.admit(user, groups.split(","))
    if not is_same:
        sign_in(request, user)
        request.session[_SIGNED_IN_BY_HEADER] = True


def named_user(request: HttpRequest) -> str:
    """The name in the header, if the front sent it. The settings insist on a proof of that."""
    name: str = request.headers.get(settings.SLIPWAY_USER_HEADER, "").strip()
    peer, networks = request.META.get("REMOTE_ADDR"), settings.SLIPWAY_FRONT_ADDRESSES
    return name if name and _is_from_front(peer, request.headers, networks) else ""


def visitors_address(request: HttpRequest) -> str | None:
    return address_behind(request.META.get("REMOTE_ADDR"), request.headers)


def address_behind(peer: str | None, headers: Mapping[str, str]) -> str | None:
    """The front proxy adds the last address of X-Forwarded-For. A visitor can forge the rest."""
    networks = settings.SLIPWAY_FORWARDERS
    if (networks or settings.SLIPWAY_FRONT_SECRET) and _is_from_front(peer, headers, networks):
        last = headers.get("x-forwarded-for", "").rpartition(",")[2]
        with suppress(ValueError):
            return str(ip_address(last.strip()))
    return peer


def _is_from_front(
    peer: str | None, headers: Mapping[str, str], networks: list[IPv4Network | IPv6Network]
) -> bool:
    """Of the two proofs, the secret and the address, each that is set must hold."""
    secret = settings.SLIPWAY_FRONT_SECRET
    if secret and not constant_time_compare(headers.get(_SECRET_HEADER, ""), secret):
        return False
    return not networks or bool(peer and any(ip_address(peer) in each for each in networks))
