from celery import shared_task

from portal.accounts.mail import outbox
from portal.core.threads import thread_for


@shared_task
def send_mail() -> None:
    with thread_for(send_mail, "", threads=1) as may:  # a mail server that hangs holds only one
        if may:
            outbox.send_waiting()
