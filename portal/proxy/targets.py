"""From a visitor and a session to the one address and port that the proxy may connect to."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import PermissionDenied

from portal.clusters.stored import inventory_for
from portal.proxy.hosts import Address, address_to_use
from portal.proxy.models import Ticket, Visitor
from portal.proxy.refusal import Refusal
from portal.sessions.access import TROUBLE, cluster_named, owner_runner
from portal.sessions.models import Session, SessionQuerySet, State
from slipway.model import session_files
from slipway.planning.jobscript.connection import MAX_BYTES, Connection, read_connection

logger = logging.getLogger(__name__)


class Grant(NamedTuple):
    """What a connection rests on. It is closed when any of these is gone."""

    visitor: UUID
    session: UUID
    link: UUID | None = None


@dataclass(frozen=True)
class Target:
    grant: Grant
    owner: str
    host: str
    port: int
    address: Address
    had_problem: bool  # the card shows one, which a connection that works takes away

    @cached_property
    def url(self) -> str:
        address = f"[{self.address}]" if self.address.version == 6 else self.address
        return f"http://{address}:{self.port}"


def connectable() -> SessionQuerySet:
    """A scheduler that gives no answer does not stop a job that was running."""
    ready = Session.objects.filter(ready_at__isnull=False, removed=False)
    return ready.filter(state__in=(State.RUNNING, State.UNKNOWN)).without_plans()


def visitor_with(cookie: str) -> Visitor:
    visitor = Visitor.with_secret(cookie).select_related("user", "sign_in").first()
    if not (visitor and visitor.is_signed_in):
        raise Refusal("You are not signed in here. Choose Connect on the session's card.")
    return visitor


def current_connection(session: Session) -> Connection:
    """Read anew each time: a desktop's password changes, and an app may move to another port."""
    path, ended = session.path(session_files.CONNECTION), session.path(session_files.ENDED)
    try:
        found = owner_runner(session).read_many([path, ended], MAX_BYTES + 1)
        if ended in found:  # its ports may be someone else's by now
            raise Refusal("This session has ended.", 410)
        if path in found:
            return read_connection(found[path].content)
        problem = f"{path} cannot be read. If it was removed, launch the app again."
    except (*TROUBLE, PermissionDenied) as trouble:
        problem = str(trouble)
    note_problem(session.id, problem)
    raise Refusal(problem, 502)


def checked_address(session: Session, host: str, port: int) -> Address:
    try:
        return address_to_use(host, port, _node_names(session), cluster_named(session.cluster))
    except Refusal as refusal:
        note_problem(session.id, str(refusal))
        raise
    except TROUBLE as trouble:
        raise Refusal(str(trouble), 502) from None


def _node_names(session: Session) -> list[str]:
    """A scheduler's name for a node need not be one that the network knows."""
    inventory = inventory_for(session.user, session.cluster)
    known = inventory.addresses if inventory else {}
    return [name for node in session.hosts for name in (node, *known.get(node, ()))]


def app_target(cookie: str, host: str, port: int) -> Target:
    """For /node/HOST/PORT: one of the visitor's own sessions must name both."""
    visitor = visitor_with(cookie)
    own = connectable().filter(user=visitor.user).select_related("user")
    for session in sorted(own, key=lambda each: port not in each.connection.values()):
        try:
            connection = current_connection(session)
        except Refusal:
            continue
        if connection.host.lower() == host.lower() and port in connection.ports:
            return _target(Grant(visitor.id, session.id), session, connection.host, port)
    raise Refusal(
        f"None of your running sessions names port {port} on {host}. It may have ended; "
        "choose Connect on a session's card."
    )


def desktop_target(ticket: Ticket) -> tuple[Target, str]:
    """With the password to log in with: for a view-only link, the view-only one."""
    session = ticket.session
    if not connectable().filter(id=session.id).exists():
        raise Refusal("This session has ended.", 410)
    connection = current_connection(session)
    key = "spassword" if ticket.link_id else "password"
    port, password = connection.websocket, connection.values.get(key)
    if not (port and password):
        problem = (
            f"The job's {session_files.CONNECTION} lacks websocket or {key}. Launch the app again."
        )
        note_problem(session.id, problem)
        raise Refusal(problem, 502)
    grant = Grant(ticket.visitor_id, session.id, ticket.link_id)
    return _target(grant, session, connection.host, port), password


def _target(grant: Grant, session: Session, host: str, port: int) -> Target:
    address = checked_address(session, host, port)
    return Target(grant, session.user.username, host, port, address, bool(session.connect_problem))


def note_problem(session_id: UUID, problem: str) -> None:
    """The session's card shows it, until a blank one replaces it."""
    stale = Session.objects.filter(id=session_id).exclude(connect_problem=problem)
    if stale.exists() and stale.update(connect_problem=problem) and problem:
        logger.warning("Cannot connect: %s", problem, extra={"session_id": session_id})
