"""What the proxy changes in headers, on the way to an app and back."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from django.conf import settings

from portal.accounts.front import address_behind
from portal.proxy.server.exchange import Exchange, is_secure
from portal.proxy.server.node_paths import Route
from portal.proxy.targets import Target

_FOR_ONE_HOP = {
    *("connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection"),
    *("te", "trailer", "transfer-encoding", "upgrade"),
}
_NOT_TO_THE_APP = _FOR_ONE_HOP | {"expect", "forwarded"}
# A front server's word on who the user is, and its secret, are for the portal alone.
_PREFIXES_NOT_TO_THE_APP = ("x-forwarded", "x-slipway-", "sec-websocket")
# These would reach past the app: to the portal's cookies, or to its whole host name.
_NOT_TO_THE_BROWSER = _FOR_ONE_HOP | {"alt-svc", "clear-site-data", "strict-transport-security"}
_SET_BY_OUR_SERVER = {"date"}
# A browser sends a cookie with a blank name as its bare value, so `=slipway_…` counts too.
_OWN_COOKIE = re.compile(r"[\s=]*(__Host-)?slipway_", re.IGNORECASE)
_COOKIE_SCOPE = re.compile(r";\s*(path|domain)\s*=[^;]*", re.IGNORECASE)
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "0.0.0.0", "::1")


def for_the_app(exchange: Exchange, target: Target) -> list[tuple[str, str]]:
    """Host stays the browser's, since apps compare it with Origin."""
    from_the_front = (settings.SLIPWAY_USER_HEADER.lower(), settings.SLIPWAY_GROUPS_HEADER.lower())
    withheld = _NOT_TO_THE_APP.union(from_the_front)
    headers = []
    for name, value in exchange.headers:
        if name == "cookie":
            if kept := [each.strip() for each in value.split(";") if not _OWN_COOKIE.match(each)]:
                headers.append((name, "; ".join(kept)))
        elif name not in withheld and not name.startswith(_PREFIXES_NOT_TO_THE_APP):
            headers.append((name, value))
    peer, _ = exchange.scope.get("client") or (None, None)
    if visitor := address_behind(peer, dict(exchange.headers)):
        headers.append(("x-forwarded-for", visitor))
    return [
        *headers,
        ("x-forwarded-host", exchange.header("host")),
        ("x-forwarded-proto", "https" if is_secure() else "http"),
        ("x-forwarded-user", target.owner),
    ]


def for_the_browser(
    headers: Iterable[tuple[bytes, bytes]], route: Route, target: Target
) -> list[tuple[bytes, bytes]]:
    kept = []
    for raw_name, raw_value in headers:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        if name in _NOT_TO_THE_BROWSER or name in _SET_BY_OUR_SERVER:
            continue
        if name == "set-cookie":
            if _OWN_COOKIE.match(value):
                continue
            value = f"{_COOKIE_SCOPE.sub('', value)}; Path={route.prefix}"
        elif name == "location":
            value = _location(value, route, target)
        elif name == "service-worker-allowed":
            value = f"{route.prefix}/"
        kept.append((raw_name, value.encode("latin-1")))
    return kept


def _location(location: str, route: Route, target: Target) -> str:
    """A redirect to the app itself stays behind the proxy. One to another site is left alone."""
    try:
        url = urlsplit(location)
    except ValueError:
        return location
    if url.netloc:
        proxy = urlsplit(settings.SLIPWAY_PROXY_ORIGIN).hostname
        if url.hostname not in (proxy, target.host.lower(), str(target.address), *_LOOPBACK_NAMES):
            return location
        location = url._replace(scheme="", netloc="", path="/" + url.path.lstrip("/")).geturl()
    if route.is_stripped and location.startswith("/"):
        is_prefixed = location.startswith(("/node/", "/rnode/"))
        return location if is_prefixed else route.prefix + location
    return location
