"""Sign-in by the header of a front proxy, which has checked who the user is."""

from ipaddress import ip_address

from django.conf import settings
from django.contrib.auth import logout
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from portal.accounts import admitting
from portal.accounts.backend import sign_in
from portal.accounts.models import User

_SECRET_HEADER = "X-Slipway-Secret"
_SIGNED_IN_BY_HEADER = "signed_in_by_header"


def follow_header(request: HttpRequest) -> None:
    """Signs in the user that it names, and signs them out once it names nobody."""
    name = request.headers.get(settings.SLIPWAY_USER_HEADER, "").strip()
    if not (name and _is_from_front(request)):
        if request.session.get(_SIGNED_IN_BY_HEADER):
            logout(request)
        return
    name = admitting.username_for(name)
    current = request.user
    is_same = isinstance(current, User) and current.username == name
    user = current if isinstance(current, User) and is_same else admitting.vouched_user(name)
    groups = request.headers.get(settings.SLIPWAY_GROUPS_HEADER, "")
    admitting.admit(user, groups.split(","))
    if not is_same:
        sign_in(request, user)
        request.session[_SIGNED_IN_BY_HEADER] = True


def _is_from_front(request: HttpRequest) -> bool:
    """The settings insist on at least one of the two proofs. Each that is set must hold."""
    secret, networks = settings.SLIPWAY_FRONT_SECRET, settings.SLIPWAY_FRONT_ADDRESSES
    if secret and not constant_time_compare(request.headers.get(_SECRET_HEADER, ""), secret):
        return False
    peer = request.META.get("REMOTE_ADDR")
    return not networks or bool(peer and any(ip_address(peer) in each for each in networks))
