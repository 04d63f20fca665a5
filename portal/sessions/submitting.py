"""One click, one job: a worker stages the folder and runs the Plan's command, once."""

from dataclasses import replace

from django.conf import settings

from apps_catalog.engine import files_of
from portal.sessions import states
from portal.sessions.access import TROUBLE, owner_runner, scheduler_of
from portal.sessions.models import Session, State
from portal.sessions.states import Change
from slipway.command import CommandError, NoAnswer
from slipway.masking import masker
from slipway.plan import StagedFile


def submit_waiting(cluster: str) -> None:
    while session := states.claim_next(cluster):
        try:
            _submit(session)
        except TROUBLE as trouble:
            # A scheduler may quote the argument that it refuses, and admins read the reason.
            reason = masker(session.plan.form)(str(trouble))
            if isinstance(trouble, NoAnswer) and session.attempted_at:
                # The job may yet land, so polls look for it. It is never submitted again.
                states.apply([Change(session, State.SUBMITTING, f"{reason} Looking for the job.")])
            else:
                states.refuse(session, reason)


def _submit(session: Session) -> None:
    scheduler, runner, command = scheduler_of(session), owner_runner(session), session.plan.command
    if command is None:
        raise CommandError("The session's Plan has no command.")
    try:
        runner.stage(session.folder, _files(session))
    except CommandError as error:
        raise CommandError(f"The session's folder could not be written. {error}") from None
    if states.record_attempt(session):
        answer = runner.run(command, timeout=settings.SLIPWAY_SUBMIT_SECONDS)
        if answer.status < 0:
            raise NoAnswer(f"{command.argv[0]} was killed before it answered.")
        states.record_job(session, scheduler.job_id(answer))


def _files(session: Session) -> list[StagedFile]:
    stored = files_of(session.version)
    return [
        replace(file, content=stored[file.source].content, source=None) if file.source else file
        for file in session.plan.files
    ]
