"""Which hosts and ports a session's connection.yml may send the proxy to."""

import logging
import re
import socket
from collections.abc import Iterator, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings

from portal.clusters.runners import CLUSTER_ERRORS
from portal.clusters.stored import latest_inventory
from portal.sessions.access import cluster_named
from portal.sessions.models import Session
from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory

logger = logging.getLogger(__name__)
Address = IPv4Address | IPv6Address
_USUAL_PORTS = {"http": 80, "https": 443, "redis": 6379, "rediss": 6379}
_POSTGRESQL_PORT = 5432


class CannotConnect(Exception):
    """The proxy will not or cannot connect. The text gives the user the cause, then the cure."""

    def __init__(self, text: str, status: int = 403) -> None:
        super().__init__(text)
        self.status = status


def note_problem(session_id: UUID, problem: str) -> None:
    """The session's card shows it, until a blank one replaces it."""
    stale = Session.objects.filter(id=session_id).exclude(connect_problem=problem)
    if stale.exists() and stale.update(connect_problem=problem) and problem:
        logger.warning("Cannot connect: %s", problem, extra={"session_id": session_id})


def checked_address(session: Session, host: str, port: int) -> Address:
    try:
        return address_for(session, latest_inventory(session.cluster), host, port)
    except CannotConnect as refusal:
        note_problem(session.id, str(refusal))
        raise


def address_for(session: Session, inventory: Inventory | None, host: str, port: int) -> Address:
    """Raises `CannotConnect`. It makes no query, so any thread may call it."""
    # A scheduler's name for a node need not be one that the network knows.
    known = inventory.addresses if inventory else {}
    nodes = [name for node in session.hosts for name in (node, *known.get(node, ()))]
    try:
        return _address_to_use(host, port, nodes, cluster_named(session.cluster))
    except CLUSTER_ERRORS as trouble:
        raise CannotConnect(str(trouble), 502) from None


def _address_to_use(host: str, port: int, nodes: Sequence[str], cluster: Cluster) -> Address:
    """The proxy connects to this very address, so a second look-up cannot lead elsewhere."""
    addresses = _resolve(host)
    if host.lower() not in map(str.lower, nodes) and not _matches_host_regex(host, cluster):
        addresses = _shared_with_a_node(addresses, nodes)
        if not addresses:
            raise CannotConnect(
                f"The job names the host {host}, which is not one of its nodes "
                f"({', '.join(nodes[:5]) or 'none is known'}). Correct set_host or, if that is "
                "a node's other name, ask an admin to match it with v2.slipway.host_regex in "
                "the cluster's file."
            )
    if not addresses:
        raise CannotConnect(
            f"The portal finds no address for the host {host}. Ask an admin for a set_host that "
            "gives a name which the portal's machine can look up.",
            502,
        )
    if _is_own_service(addresses[0], port):
        raise CannotConnect(
            f"The job names port {port} on {host}, where one of the portal's own services "
            "listens. Let the app take its port from find_port."
        )
    return addresses[0]


def _matches_host_regex(host: str, cluster: Cluster) -> bool:
    pattern = cluster.section("slipway").get("host_regex")
    try:
        return bool(pattern and re.fullmatch(str(pattern), host, re.IGNORECASE))
    except re.error as error:
        raise CannotConnect(
            f"The host {host} cannot be checked: v2.slipway.host_regex of the cluster "
            f"{cluster.id} is not a regular expression ({error}). Ask an admin to correct it."
        ) from None


def _shared_with_a_node(addresses: list[Address], nodes: Sequence[str]) -> list[Address]:
    for node in nodes if addresses else ():
        if shared := [each for each in _resolve(node) if each in addresses]:
            return shared
    return []


def _resolve(host: str) -> list[Address]:
    """IPv4 first, as apps listen there. Addresses that no node can have are left out."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    addresses = [ip_address(entry[4][0]) for entry in found]
    addresses = [getattr(each, "ipv4_mapped", None) or each for each in addresses]
    return sorted(
        (a for a in addresses if not (a.is_link_local or a.is_multicast or a.is_unspecified)),
        key=lambda each: each.version,
    )


def _is_own_service(address: Address, port: int) -> bool:
    return any(
        own_port == port and (_is_this_machine(address) or address in _resolve(host))
        for host, own_port in _own_services()
    )


def _own_services() -> Iterator[tuple[str, int | None]]:
    portal_host = urlsplit(settings.SLIPWAY_ORIGIN).hostname or ""
    for port in (settings.SLIPWAY_PORT, settings.SLIPWAY_PROXY_PORT, *settings.SLIPWAY_OWN_PORTS):
        yield portal_host, port
    for text in (settings.SLIPWAY_ORIGIN, settings.SLIPWAY_PROXY_ORIGIN, settings.REDIS_URL):
        url = urlsplit(text)
        yield url.hostname or "", url.port or _USUAL_PORTS.get(url.scheme)
    database = settings.DATABASES["default"]
    if database["ENGINE"].endswith("postgresql"):
        yield database.get("HOST", ""), int(database.get("PORT") or _POSTGRESQL_PORT)


def _is_this_machine(address: Address) -> bool:
    with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
        try:
            probe.bind((str(address), 0))
        except OSError:
            return address.is_loopback
        return True
