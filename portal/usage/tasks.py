from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from portal.core.task_queue import send
from portal.core.threads import run_unless_busy
from portal.sessions.models import Turn
from portal.usage import idle, ledger, reading

_TICK_SECONDS = 3
_LEDGER_SECONDS = 300
_READING = "read usage"
_AN_OUTAGE = timedelta(minutes=2)


@shared_task
def read(cluster: str) -> None:
    # A second thread goes on while an owner's folder hangs.
    run_unless_busy(reading.read_due, cluster, threads=2)


@shared_task
def enter_ended() -> None:
    if ledger.enter_ended():
        send(enter_ended)


@shared_task
def tick() -> None:
    if Turn.take("ledger", _LEDGER_SECONDS):
        send(enter_ended)
    # While the portal was away, nobody could choose Keep it, or reach a session to use it.
    if Turn.objects.filter(name=_READING, taken_at__lt=timezone.now() - _AN_OUTAGE).exists():
        idle.take_back_warnings()
    if Turn.take("idle rules", idle.seconds_between_passes()):
        idle.apply_rules()
    if Turn.take(_READING, _TICK_SECONDS):
        for cluster in reading.clusters_due():
            send(read, cluster)
