"""One click, one job: a worker stages the folder and runs the Plan's command, once."""

from django.conf import settings

from apps_catalog.versions.engine import files_of
from portal.clusters.runners import CLUSTER_ERRORS
from portal.sessions import payload, states
from portal.sessions.access import ClusterGone, is_removed, owner_runner, scheduler_of
from portal.sessions.models import Session, State
from portal.sessions.payload import Secrets
from portal.sessions.states import Change
from slipway.model.command import CommandError, NoAnswer
from slipway.plan import Plan
from slipway.plan.mask import Masking, mask

_OTHER_KEY = (
    "The launch could not be read, since the portal's secret key is not the one that it was "
    "stored with. Nothing was submitted. Launch it again; if this repeats, ask an admin to give "
    "all the portal's processes the same SLIPWAY_SECRET_KEY."
)


def submit_waiting(cluster: str) -> None:
    while session := states.claim_next(cluster):
        if plan := payload.take(session):
            _submit_or_explain(session, plan)
        else:
            states.refuse(session, _OTHER_KEY)
        if session.has_passwords:
            payload.empty_write_ahead_log()


def _submit_or_explain(session: Session, plan: Plan) -> None:
    masking = Masking(plan, files_of(session.version))
    try:
        _submit(session, plan, Secrets(masking.passwords, masking.spellings, plan.command))
    except CLUSTER_ERRORS as trouble:
        # A scheduler may quote the argument that it refuses.
        reason = mask(str(trouble), masking.spellings)
        if isinstance(trouble, NoAnswer) and session.attempted_at:
            # The job may yet land, so polls look for it. It is never submitted again.
            states.apply([Change(session, State.SUBMITTING, f"{reason} Looking for the job.")])
        else:
            states.refuse(session, reason)


def _submit(session: Session, plan: Plan, secrets: Secrets) -> None:
    if is_removed(session.cluster):
        raise ClusterGone(session.cluster)
    scheduler, runner, command = scheduler_of(session), owner_runner(session), plan.command
    if command is None:
        raise CommandError("The session's Plan has no command.")
    try:
        runner.stage(
            session.folder, payload.files_to_stage(plan, files_of(session.version), secrets)
        )
    except CommandError as error:
        raise CommandError(f"The session's folder could not be written. {error}") from None
    if not states.record_attempt(session):
        # It was cancelled meanwhile. Its removal may have run already, so delete the files here.
        runner.unstage(session.folder, payload.deletable(session.staged, session.template))
        return
    answer = runner.run(command, timeout=settings.SLIPWAY_SUBMIT_SECONDS)
    if answer.status < 0:
        raise NoAnswer(f"{command.argv[0]} was killed before it answered.")
    states.record_job(session, scheduler.job_id(answer))
