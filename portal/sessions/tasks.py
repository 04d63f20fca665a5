"""The workers' tasks for sessions. Each names only a cluster, and finds its work in the database.

So a message that is lost, late or repeated does no harm: each tick sends what is still needed.
"""

from datetime import timedelta
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db.models import Count, Q
from django.utils import timezone

from portal.accounts.mail import outbox
from portal.core.task_queue import send
from portal.core.threads import run_unless_busy
from portal.sessions import mails, payload
from portal.sessions.models import OPEN, Session, State, Turn
from portal.sessions.worker import deadlines, ready, remove
from portal.sessions.worker.more_time import add_hours, due_to_extend
from portal.sessions.worker.poll import poll_jobs
from portal.sessions.worker.stop import due_to_stop, stop_unwanted
from portal.sessions.worker.submit import submit_waiting
from portal.sessions.worker.switch import due_to_switch, switch_jobs

_SIGN_OF_LIFE_SECONDS = 10
_RECHECK_SECONDS = 15
_WATCHED_CLOSELY_FOR = timedelta(minutes=5)  # after that, readiness is checked only at each poll


@shared_task
def submit(cluster: str) -> None:
    run_unless_busy(submit_waiting, cluster, threads=3)


@shared_task
def stop(cluster: str) -> None:
    run_unless_busy(stop_unwanted, cluster)


@shared_task
def switch(cluster: str) -> None:
    run_unless_busy(switch_jobs, cluster)


@shared_task
def poll(cluster: str) -> None:
    run_unless_busy(poll_jobs, cluster, threads=2)
    watch(cluster)  # a job that has just been seen to run may be ready already


@shared_task
def watch(cluster: str) -> None:
    run_unless_busy(ready.watch, cluster, threads=2)


@shared_task
def recheck(cluster: str) -> None:
    run_unless_busy(ready.recheck, cluster)


@shared_task
def extend(cluster: str) -> None:
    run_unless_busy(add_hours, cluster)


@shared_task
def clean_up() -> None:
    remove.clean_up()


@shared_task
def tick() -> None:
    deadlines.end_stalled()
    if Turn.take(Turn.TICK, _SIGN_OF_LIFE_SECONDS):
        payload.wipe_unclaimed()
        if outbox.is_set_up():
            mails.warn_of_endings()
    for needs in _needs_by_cluster():
        cluster = needs["cluster"]
        for task in (submit, switch, stop, watch, extend):
            if needs[task.__name__]:
                send(task, cluster)
        seconds = settings.SLIPWAY_POLL_SECONDS
        if needs["new"]:
            seconds = min(seconds, settings.SLIPWAY_QUICK_POLL_SECONDS)
        if Turn.take(f"poll {cluster}", seconds):
            send(poll, cluster)
        if needs["listening"] and Turn.take(f"recheck {cluster}", _RECHECK_SECONDS):
            send(recheck, cluster)
    if Turn.take("clean up", settings.SLIPWAY_CLEAN_UP_HOURS * 3600):
        send(clean_up)


def _needs_by_cluster() -> list[Any]:
    conditions = {
        "submit": Q(state=State.SUBMITTING, claimed_at=None),
        "switch": due_to_switch(),
        "stop": due_to_stop(),
        "extend": due_to_extend(),
        "watch": Q(state=State.STARTING, started_at__gt=timezone.now() - _WATCHED_CLOSELY_FOR),
        "listening": Q(state=State.RUNNING, port__isnull=False),
        "new": Q(created_at__gt=timezone.now() - timedelta(minutes=1)),
    }
    counts = {name: Count("pk", filter=condition) for name, condition in conditions.items()}
    return list(Session.objects.filter(OPEN).order_by().values("cluster").annotate(**counts))
