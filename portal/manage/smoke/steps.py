"""A worker's turn at a run. Any worker can take the next, and a step done twice does no harm."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from apps_catalog.access.refusals import refusal
from portal.clusters.runners import CLUSTER_ERRORS
from portal.core.site import current_site
from portal.launch.posted import page_values
from portal.manage.models import SmokeRun, SmokeTest
from portal.manage.smoke import runs
from portal.manage.smoke.outcome import outcome_of
from portal.manage.smoke.targets import Targets
from portal.sessions import actions
from portal.sessions.access import end_of_log
from portal.sessions.models import OPEN, Session, SessionQuerySet
from portal.sessions.states import storable
from portal.sessions.worker.remove import delete_folder, remove_session
from slipway.model.diagnostics import Refused
from slipway.model.wording import listed

logger = logging.getLogger(__name__)
_Result = SmokeTest.Result
_AT_ONCE = 4
_ABANDONED_AFTER = timedelta(seconds=15)


def advance(run_id: str) -> None:
    run = SmokeRun.objects.filter(pk=run_id, finished_at=None).select_related("user").first()
    if not run:
        return
    _show_life(run)
    if run.stop_wanted or (run.attended_at and timezone.now() - run.attended_at > _ABANDONED_AFTER):
        _give_up(run, "It was stopped.")
    else:
        try:
            _go_on(run)
        except (Refused, PermissionDenied) as refused:
            _give_up(run, str(refused))
        except Exception:
            logger.exception("%s broke off.", run)
            _give_up(run, "It broke off. The worker's log says why.")
    _finish_if_over(run)


def _go_on(run: SmokeRun) -> None:
    if (values := runs.values_of(run)) is None:
        raise refusal("The workers have another secret key.", "Give all the same settings.")
    targets = Targets(run, values)
    if not run.is_listed:
        _list_tests(run, targets)
    tests = run.tests.select_related("version__app")
    for test in tests.filter(result=_Result.RUNNING):
        _look_at(test, run)
    room = max(_AT_ONCE - tests.filter(result=_Result.RUNNING).count(), 0)
    for test in tests.filter(result=_Result.WAITING)[:room]:
        _launch(test, run, targets)


def _show_life(run: SmokeRun) -> None:
    SmokeRun.objects.filter(pk=run.pk).update(advanced_at=timezone.now())


def _list_tests(run: SmokeRun, targets: Targets) -> None:
    if run.cluster and run.cluster not in (known := current_site().clusters):
        raise refusal(f"There is no cluster {run.cluster}.", f"There are: {', '.join(known)}.")
    tests: list[SmokeTest] = []
    for version in run.versions.select_related("app").order_by("app__slug"):
        _show_life(run)
        tests += targets.tests_of(version)
    if not tests:
        raise refusal(f"None of these apps runs on {run.cluster}.")
    if targets.unused:
        raise refusal(f"None of these apps has a field {listed(sorted(targets.unused), 'or')}.")
    with transaction.atomic():
        if SmokeRun.objects.filter(pk=run.pk, is_listed=False).update(is_listed=True):
            for test in tests:
                test.ended_at = None if test.is_open else timezone.now()
            SmokeTest.objects.bulk_create(tests)


def _launch(test: SmokeTest, run: SmokeRun, targets: Targets) -> None:
    waiting = SmokeTest.objects.filter(pk=test.pk, result=_Result.WAITING)
    try:
        plan = targets.plan(test)
        with transaction.atomic():
            if waiting.update(result=_Result.RUNNING):
                values = page_values(plan.form)
                actions.launch(
                    run.user,
                    test.version,
                    plan,
                    values,
                    test.sub_app,
                    is_smoke=True,
                    despite_pause=run.despite_pause,
                )
    except Refused as refused:
        found = refused.diagnostic
        result = _Result.NOT_TRIED if found.rule == "cluster-paused" else _Result.FAILED
        cure = " Give it a value in an example marked `smoke`." * bool(found.field)
        detail = storable(f"{found.place and f'{found.place}: '}{refused}{cure}")
        waiting.update(result=result, detail=detail, ended_at=timezone.now())


def _look_at(test: SmokeTest, run: SmokeRun) -> None:
    session = Session.objects.select_related("user").get(pk=test.session_id)
    outcome = outcome_of(session, run.timeout, was_silent=bool(test.detail))
    running = SmokeTest.objects.filter(pk=test.pk, result=_Result.RUNNING)
    if outcome.passed is None:
        running.update(detail=storable(outcome.detail))
        return
    log = "" if outcome.passed else session.end_of_log or end_of_log(session)
    with transaction.atomic():
        actions.cancel(session)
        running.update(
            result=_Result.PASSED if outcome.passed else _Result.FAILED,
            seconds=outcome.seconds,
            detail=storable(outcome.detail),
            log=storable(log),
            ended_at=timezone.now(),
        )


@transaction.atomic
def _give_up(run: SmokeRun, why: str) -> None:
    left = run.tests.filter(result__in=(_Result.WAITING, _Result.RUNNING))
    was_cut_short = left.update(result=_Result.NOT_TRIED, detail=why, ended_at=timezone.now())
    if was_cut_short or not run.is_listed:
        SmokeRun.objects.filter(pk=run.pk).update(is_listed=True, problem=storable(why))
    for session in _sessions(run).live():
        actions.cancel(session)


def _sessions(run: SmokeRun, **which: object) -> SessionQuerySet:
    return Session.objects.filter(pk__in=run.tests.filter(**which).values("session_id"))


def _finish_if_over(run: SmokeRun) -> None:
    is_open = run.tests.filter(result__in=(_Result.WAITING, _Result.RUNNING)).exists()
    if is_open or _sessions(run).filter(OPEN).exists():
        return
    # A nightly run would fill a home folder. That of a failure stays, for its log.
    for session in _sessions(run, result__in=(_Result.PASSED, _Result.NOT_TRIED)):
        with suppress(*CLUSTER_ERRORS):
            if remove_session(session):
                delete_folder(session)
    SmokeRun.objects.filter(pk=run.pk).update(finished_at=timezone.now(), sealed_values=b"")
