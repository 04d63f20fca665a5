from celery import shared_task

from portal.core.task_queue import send
from portal.core.threads import run_unless_busy
from portal.sessions.models import Turn
from portal.usage import idle, ledger, reading

_TICK_SECONDS = 3
_LEDGER_SECONDS = 300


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
    if Turn.take("read usage", _TICK_SECONDS):
        idle.apply_rules()
        for cluster in reading.clusters_due():
            send(read, cluster)
