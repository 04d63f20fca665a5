"""Launching and cancelling, for the pages and the API alike. Neither calls the scheduler."""

import time
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from apps_catalog.models import AppVersion
from apps_catalog.versions import audit, drafts
from apps_catalog.versions.engine import engine_app, files_of
from portal.accounts.models import User
from portal.core.site import current_site
from portal.core.task_queue import send
from portal.core.threads import thread_for
from portal.sessions import notes, pauses, payload, states, tasks
from portal.sessions.models import Session, State, SwitchStep
from slipway.model.diagnostics import Diagnostic, Refused, errors_in
from slipway.model.form import FILE_WIDGETS, Field, Form
from slipway.plan import Plan
from slipway.plan.mask import Masking
from slipway.schedulers.matching.summary import sentence
from slipway.schedulers.registry import scheduler_for

# At most this many web threads wait for one cluster. Further launches answer without waiting.
_WAITING_THREADS = 4
_SHORTEST_PAUSE_SECONDS = 0.002


def launch(
    user: User,
    version: AppVersion,
    plan: Plan,
    values: Mapping[str, str],
    sub_app: str | None = None,
    replaces: Session | None = None,
    follows: Session | None = None,
    *,
    is_smoke: bool = False,
    despite_pause: bool = False,
) -> Session:
    """Store the Plan for a worker to submit. The same session id again gives the first session.

    `replaces` is a session of the user's whose job waits. The Plan must then be a held one.
    `follows` is one whose job the Plan waits for. A smoke test is outside the user's limits.
    Raises `Refused` for a Plan with errors, a paused cluster or a user at a limit.
    """
    with transaction.atomic():
        # One launch of a user at a time, so that neither a double click nor a burst slips through.
        User.objects.select_for_update().values("pk").get(pk=user.pk)
        if first := Session.objects.filter(pk=plan.session_id).first():
            if first.user_id != user.pk:
                raise _refusal("session-id", "This form is someone else's.", "Open it again.")
            return first
        if version.app.is_block:
            raise _refusal("no-command", "A block has no job of its own.", "Launch an app with it.")
        form, cluster = _launchable(plan, despite_pause)
        if replaces and (obstacle := why_no_switch(Session.objects.get(pk=replaces.pk))):
            raise Refused(obstacle)
        if follows and (obstacle := why_no_follow_on(Session.objects.get(pk=follows.pk))):
            raise Refused(obstacle)
        if not is_smoke:
            _check_limits(user, replaces)
        secret = {each.name for each in form.fields if each.widget == "password_field"}
        masking = Masking(plan, files_of(version))
        session = Session.objects.create(
            id=UUID(plan.session_id),
            user=user,
            version=_frozen(version, plan),
            sub_app=sub_app or "",
            values={name: values[name] for name in form.by_name.keys() & values.keys() - secret},
            stored_plan=masking.plan.dumps(),
            has_passwords=bool(masking.passwords),
            staged=payload.fingerprints(plan, files_of(version)),
            title=states.storable(form.title) or version.app.name,
            cluster=cluster,
            folder=plan.folder,
            template=plan.template or "",
            choices=[_choice(f) for f in form.fields if f.display and f.name not in secret],
            asked=_asked(masking.plan),
            has_notes=notes.exist(engine_app(version, user)),
            is_smoke=is_smoke,
            replaces=replaces,
            follows=follows,
            switch_step=SwitchStep.SUBMITTED if replaces else "",
        )
        payload.keep(session, plan)
        instead = f", to take the place of job {replaces.job_id}" if replaces else ""
        after = f", to follow job {follows.job_id}" if follows else ""
        text = f"Launched {version.label}{instead}{after}."
        session.events.create(state=session.state, text=text)
        transaction.on_commit(partial(send, tasks.submit, cluster))
    return session


def why_no_switch(old: Session) -> Diagnostic | None:
    """None if another job may take the place of this session's."""
    job, cluster = f"Job {old.job_id}".strip(), current_site().clusters.get(old.cluster)
    if Session.objects.switching().filter(replaces=old).exists():
        message = f"{job} is already being switched."
    elif old.state == State.UNKNOWN:
        message = f"{job} cannot be switched while the scheduler gives no answer about it."
    elif not old.is_waiting:
        message = f"{job} is not waiting in the queue, so there is nothing to switch."
    elif not (cluster and old.plan.command and scheduler_for(cluster).can_switch(old.plan.command)):
        message = f"{job} cannot be switched: it could start just as it is being cancelled."
    else:
        return None
    return Diagnostic("no-switch", "error", message, "Its card on the Sessions page says more.")


def why_no_follow_on(earlier: Session) -> Diagnostic | None:
    """None if a job may wait for this session's. An ended job's id may have been reused."""
    if not (earlier.is_live and earlier.job_id):
        message, fix = "The session that this was to follow has ended.", "Relaunch that one."
    elif Session.objects.following(earlier).exists():
        message, fix = f"Job {earlier.job_id} already has a follow-on.", "Cancel that one first."
    else:
        return None
    return Diagnostic("no-follow-on", "error", message, fix)


def ask_for_an_hour(session: Session) -> None:
    """A worker adds the hour, or says on the card why it could not."""
    if session.may_add_an_hour:
        unchanged = Session.objects.filter(pk=session.pk, added_hours=session.added_hours)
        unchanged.update(hour_wanted=True, time_note="")
        send(tasks.extend, session.cluster)


def launches_before(session: Session) -> int:
    """How many launches on its cluster a worker will take before this one."""
    waiting = Session.objects.filter(
        cluster=session.cluster, state=State.SUBMITTING, claimed_at=None
    )
    return 0 if session.claimed_at else waiting.filter(created_at__lt=session.created_at).count()


def wait_for_outcome(session: Session, seconds: float = 10) -> Session:
    """The session once the scheduler has taken or refused it, or as it is when time is up."""
    began = time.monotonic()
    with thread_for(wait_for_outcome, session.cluster, _WAITING_THREADS) as may_wait:
        while may_wait and (waited := time.monotonic() - began) < seconds:
            if not Session.objects.filter(pk=session.pk, state=State.SUBMITTING).exists():
                break
            time.sleep(_SHORTEST_PAUSE_SECONDS + waited / 50)
    return Session.objects.filter(pk=session.pk).first() or session


def cancel(session: Session, actor: User | None = None) -> Session:
    """The state stays until the scheduler has agreed. `actor` defaults to the session's user."""
    with transaction.atomic():
        admin = actor if actor and actor.pk != session.user_id else None
        if admin:
            audit.record(admin, "cancel session", session.pk, f"A session of {session.user}.")
        states.ask_to_stop(session, admin.get_username() if admin else "")
        transaction.on_commit(payload.wipe_unclaimed)
        transaction.on_commit(partial(send, tasks.stop, session.cluster))
    return Session.objects.get(pk=session.pk)


@transaction.atomic
def close_orphaned(session: Session, admin: User) -> None:
    """Ends the session without a word to the scheduler."""
    audit.record(admin, "close session", session.pk, f"A session of {session.user}.")
    reason = (
        f"{admin.get_username()}, an admin, closed it, since its user has no Unix account. "
        f"Job {session.job_id} may still be running."
    )
    states.record_stopped(session, reason)


def _refusal(rule: str, message: str, fix: str | None = None) -> Refused:
    return Refused(Diagnostic(rule, "error", message, fix))


def _launchable(plan: Plan, despite_pause: bool) -> tuple[Form, str]:
    if errors := errors_in(plan.diagnostics):
        raise Refused(errors[0])
    if not (plan.command and plan.form and plan.cluster):
        raise _refusal("no-command", "This app makes no command.", "Tell its owners.")
    if not despite_pause and (message := pauses.message_for(plan.cluster)) is not None:
        cluster = current_site().clusters.get(plan.cluster)
        title = cluster.title if cluster else plan.cluster
        raise _refusal("cluster-paused", f"{title} is paused: {message}")
    return plan.form, plan.cluster


def _check_limits(user: User, replaces: Session | None) -> None:
    limits = current_site().limits
    minute_ago = timezone.now() - timedelta(minutes=1)
    own = Session.objects.filter(user=user, is_smoke=False)
    if own.live().count() - bool(replaces) >= limits.live_sessions:
        raise Refused(limits.exceeded("live_sessions", "The number of your live sessions"))
    if own.filter(created_at__gt=minute_ago).count() >= limits.launches_per_minute:
        what = "The number of your launches in the last minute"
        raise Refused(limits.exceeded("launches_per_minute", what))


def _frozen(version: AppVersion, plan: Plan) -> AppVersion:
    frozen = drafts.frozen(version)
    if frozen.digest != plan.app_digest:
        message = "The app's files are not those that this preview was made from."
        raise _refusal("app-changed", message, "Check the preview, then launch again.")
    return frozen


def _asked(plan: Plan) -> str:
    return states.storable(sentence(plan.request)) if plan.request else ""


def _choice(field: Field) -> tuple[str, str]:
    if field.widget == "check_box":
        shown = "Yes" if field.value == field.checked_value else "No"
    elif field.widget in FILE_WIDGETS:
        shown = ", ".join(path.rpartition("/")[2] for path in field.chosen)
    else:
        labels = {option.value: option.label for option in field.options}
        shown = ", ".join(labels.get(value, value) for value in field.value.splitlines())
    return states.storable(field.label or field.name), states.storable(shown[:200])
