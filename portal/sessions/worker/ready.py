"""A session is running once the port in its connection.yml answers. No scheduler is asked."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from django.utils import timezone

from portal.clusters.runners import CLUSTER_ERRORS
from portal.clusters.stored import latest_inventory
from portal.sessions import states
from portal.sessions.access import owner_runner
from portal.sessions.hosts import Address, CannotConnect, address_for
from portal.sessions.models import Session, SessionQuerySet, State
from portal.sessions.probes import Silent, knock
from portal.sessions.states import Change, Facts
from portal.sessions.worker.owners import by_owner, side_by_side
from slipway.model import session_files
from slipway.model.diagnostics import Refused
from slipway.planning.jobscript.connection import MAX_BYTES, Connection, read_connection
from slipway.runners.base import Excerpt

_KNOCKS_AT_ONCE = 32
_STOPPED = "The app has stopped answering"
_NO_FILE = (
    f"Waiting for the app's before.sh and after.sh, after which the job writes "
    f"{session_files.CONNECTION}."
)

_Checker = Callable[[str, int], Address]


def watch(cluster: str) -> None:
    _look_at(list(_sessions(cluster, State.STARTING)), _starting)


def recheck(cluster: str) -> None:
    """Running sessions cost one connection each. Only a silent one has its file read again."""
    running = list(_sessions(cluster, State.RUNNING).filter(port__isnull=False))
    with ThreadPoolExecutor(_KNOCKS_AT_ONCE) as pool:
        listening = dict(zip(running, pool.map(_listens, running), strict=True))
    states.apply(_answers_again(each, {}) for each in running if listening[each])
    _look_at([each for each in running if not listening[each]], _gone_silent)


def _sessions(cluster: str, state: State) -> SessionQuerySet:
    wanted = Session.objects.filter(cluster=cluster, state=state, stop_wanted=False)
    return wanted.without_plans().select_related("user")


def _listens(session: Session) -> bool:
    with suppress(Silent):
        knock(session.address, session.port or 0, for_an_answer=False)
        return True
    return False


def _look_at(
    sessions: list[Session], judge: Callable[[Session, Excerpt | None, _Checker], Change]
) -> None:
    """The sessions are those of one cluster."""
    if not sessions:
        return
    inventory = latest_inventory(sessions[0].cluster)

    def judged(session: Session, file: Excerpt | None) -> Change:
        return judge(session, file, partial(address_for, session, inventory))

    def look(own: list[Session]) -> list[Change]:
        try:
            files = _connection_files(own)
        except CLUSTER_ERRORS as trouble:
            reason = f"Slipway cannot see whether it is ready. {trouble}"
            return [Change(x, State.STARTING, reason) for x in own if x.state == State.STARTING]
        with ThreadPoolExecutor(_KNOCKS_AT_ONCE) as pool:
            return list(pool.map(judged, files, files.values()))

    for changes in side_by_side(look, by_owner(sessions)):
        states.apply(map(_with_its_kind, changes))


def _connection_files(sessions: list[Session]) -> dict[Session, Excerpt | None]:
    """Without those whose job script has ended, as an earlier run's has after a requeue."""
    names = (session_files.ENDED, session_files.CONNECTION)
    paths = [session.path(name) for session in sessions for name in names]
    found = owner_runner(sessions[0]).read_many(paths, MAX_BYTES + 1)
    return {
        session: found.get(session.path(session_files.CONNECTION))
        for session in sessions
        if session.path(session_files.ENDED) not in found
    }


def _starting(session: Session, file: Excerpt | None, check: _Checker) -> Change:
    def waiting(for_what: str) -> Change:
        return Change(session, State.STARTING, for_what if session.is_slow_to_start else "")

    if not (file and file.content):
        return waiting(_NO_FILE)
    try:
        connection = read_connection(file.content)
        run = connection.values.get(session_files.RUN_KEY)
        if session.notice and run and run != session.job_run:  # a lost node writes no end marker
            return waiting(_NO_FILE)
        facts = _reached(connection, check)
    except Silent as silence:
        return waiting(
            f"Waiting for the app to answer on {silence}. If its log says that it has started, it "
            "must listen on that host's address, and the node's firewall must let the portal in."
        )
    except (Refused, CannotConnect) as refusal:
        return Change(session, State.STARTING, str(refusal))
    facts |= {"ready_at": timezone.now(), "connect_problem": ""}
    return Change(session, State.RUNNING, "", facts)


def _gone_silent(session: Session, file: Excerpt | None, check: _Checker) -> Change:
    """An app may have moved to another port."""
    where = f"port {session.port}"
    try:
        if file and (facts := _reached(read_connection(file.content), check))["port"]:
            return _answers_again(session, facts)
    except Silent as silence:
        where = str(silence)
    except (Refused, CannotConnect):
        pass
    reason = f"{_STOPPED} on {where}, though its job still runs. Its log may say why."
    return Change(session, State.RUNNING, reason)


def _answers_again(session: Session, facts: Facts) -> Change:
    reason = "" if session.reason.startswith(_STOPPED) else session.reason
    return Change(session, State.RUNNING, reason, facts)


def _reached(connection: Connection, check: _Checker) -> Facts:
    """Raises `Silent` or `CannotConnect`."""
    shown = {name: connection.port_at(name) for name in ("port", "websocket", "display")}
    facts = Facts(connection={"host": connection.host, **shown}, address="", port=None)
    if port := connection.websocket or connection.port or min(connection.ports, default=None):
        address = str(check(connection.host, port))
        try:
            knock(address, port, for_an_answer=True)
        except Silent as silence:
            raise Silent(f"port {port} of {connection.host} ({silence})") from None
        facts |= {"address": address, "port": port}
    return facts


def _with_its_kind(change: Change) -> Change:
    """An app with no port may still have a page of its own, such as one with an ssh command."""
    if "ready_at" in change.facts:
        form = None if change.facts["port"] else change.session.plan.form
        change.facts["is_batch_job"] = not (change.facts["port"] or (form and form.view))
    return change
