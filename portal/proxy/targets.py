"""From a visitor and a session to the one address and port that the proxy may connect to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import PermissionDenied

from portal.clusters.runners import CLUSTER_ERRORS
from portal.proxy.models import Ticket, Visitor
from portal.sessions.access import owner_runner
from portal.sessions.hosts import Address, CannotConnect, checked_address, note_problem
from portal.sessions.models import Session, SessionQuerySet, State
from slipway.model import session_files
from slipway.planning.jobscript.connection import MAX_BYTES, Connection, read_connection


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
    had_problem: bool  # the card shows a problem, which a working connection clears

    @cached_property
    def url(self) -> str:
        address = f"[{self.address}]" if self.address.version == 6 else self.address
        return f"http://{address}:{self.port}"


def connectable() -> SessionQuerySet:
    """A scheduler that gives no answer does not stop a job that was running."""
    ready = Session.objects.filter(ready_at__isnull=False, removed=False, is_batch_job=False)
    return ready.filter(state__in=(State.RUNNING, State.UNKNOWN)).without_plans()


def visitor_with(cookie: str) -> Visitor:
    visitor = Visitor.with_secret(cookie).select_related("user", "sign_in").first()
    if not (visitor and visitor.is_signed_in):
        raise CannotConnect("You are not signed in here. Choose Connect on the session's card.")
    return visitor


def current_connection(session: Session) -> Connection:
    """Read anew each time: a desktop's password changes, and an app may move to another port."""
    path, ended = session.path(session_files.CONNECTION), session.path(session_files.ENDED)
    try:
        found = owner_runner(session).read_many([path, ended], MAX_BYTES + 1)
        if ended in found:  # its ports may be someone else's by now
            raise CannotConnect("This session has ended.", 410)
        if path in found:
            return read_connection(found[path].content)
        problem = f"{path} cannot be read. If it was removed, launch the app again."
    except (*CLUSTER_ERRORS, PermissionDenied) as trouble:
        problem = str(trouble)
    note_problem(session.id, problem)
    raise CannotConnect(problem, 502)


def app_target(cookie: str, host: str, port: int) -> Target:
    """For /node/HOST/PORT: one of the visitor's own sessions must name both."""
    visitor = visitor_with(cookie)
    own = connectable().filter(user=visitor.user).select_related("user")
    for session in sorted(own, key=lambda each: port not in each.connection.values()):
        try:
            connection = current_connection(session)
        except CannotConnect:
            continue
        if connection.host.lower() == host.lower() and port in connection.ports:
            return _target(Grant(visitor.id, session.id), session, connection.host, port)
    raise CannotConnect(
        f"None of your running sessions names port {port} on {host}. It may have ended; "
        "choose Connect on a session's card."
    )


def desktop_target(ticket: Ticket) -> tuple[Target, str]:
    """With the password to log in with: for a view-only link, the view-only one."""
    session = ticket.session
    if not connectable().filter(id=session.id).exists():
        raise CannotConnect("This session has ended.", 410)
    connection = current_connection(session)
    key = "spassword" if ticket.link_id else "password"
    port, password = connection.websocket, connection.values.get(key)
    if not (port and password):
        problem = (
            f"The job's {session_files.CONNECTION} lacks websocket or {key}. Launch the app again."
        )
        note_problem(session.id, problem)
        raise CannotConnect(problem, 502)
    grant = Grant(ticket.visitor_id, session.id, ticket.link_id)
    return _target(grant, session, connection.host, port), password


def _target(grant: Grant, session: Session, host: str, port: int) -> Target:
    address = checked_address(session, host, port)
    return Target(grant, session.user.username, host, port, address, bool(session.connect_problem))
