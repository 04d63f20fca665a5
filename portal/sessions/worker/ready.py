"""A starting session is ready once its job has written connection.yml. No scheduler is asked."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.utils import timezone

from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions import states
from portal.sessions.access import owner_runner
from portal.sessions.hosts import CannotConnect, checked_address
from portal.sessions.models import Session, State
from portal.sessions.states import Change, Facts
from portal.sessions.worker.owners import by_owner, side_by_side
from slipway.model import session_files
from slipway.model.diagnostics import Refused
from slipway.planning.jobscript.connection import MAX_BYTES, read_connection
from slipway.runners.base import Excerpt


def watch(cluster: str) -> None:
    starting = Session.objects.filter(cluster=cluster, state=State.STARTING, stop_wanted=False)
    ready: list[Change] = []
    for changes in side_by_side(_look, by_owner(starting.without_plans().select_related("user"))):
        states.apply(changes)
        ready += [change for change in changes if change.state == State.RUNNING]
    for change in ready:  # last, as looking a name up may be slow
        _note_refused_host(change.session, change.facts["connection"])


def _note_refused_host(session: Session, connection: Mapping[str, Any]) -> None:
    """The proxy's own check connects to nothing, and puts what it refuses on the card."""
    if port := connection["websocket"] or connection["port"]:
        with suppress(CannotConnect):
            checked_address(session, connection["host"], port)


def _look(sessions: list[Session]) -> list[Change]:
    paths = {session.path(session_files.CONNECTION): session for session in sessions}
    ends = [session.path(session_files.ENDED) for session in sessions if session.notice]
    try:
        found = owner_runner(sessions[0]).read_many([*ends, *paths], MAX_BYTES + 1)
    except CLUSTER_ERRORS as trouble:
        reason = f"Slipway cannot see whether it is ready. {trouble}"
        return [Change(session, State.STARTING, reason) for session in sessions]
    # After a requeue, the earlier run's files lie there until the job script starts again.
    return [
        _change(session, None if session.path(session_files.ENDED) in found else found.get(path))
        for path, session in paths.items()
    ]


def _change(session: Session, file: Excerpt | None) -> Change:
    if not (file and file.content):
        return Change(session, State.STARTING)
    try:
        connection = read_connection(file.content)
    except Refused as refusal:
        return Change(session, State.STARTING, str(refusal))
    run = connection.values.get(session_files.RUN_KEY)
    if session.notice and run and run != session.job_run:  # a lost node writes no end marker
        return Change(session, State.STARTING)
    shown = {name: connection.port_at(name) for name in ("port", "websocket", "display")}
    facts = Facts(
        ready_at=timezone.now(), connection={"host": connection.host, **shown}, connect_problem=""
    )
    return Change(session, State.RUNNING, "", facts)
