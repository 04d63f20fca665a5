"""Queues a task. If the broker is down the task is dropped, and a later tick sends it again."""

import logging
from typing import Any

from kombu.exceptions import KombuError

logger = logging.getLogger(__name__)
_MESSAGE_SECONDS = 30


def send(task: Any, *ids: str) -> None:
    try:
        task.apply_async(ids, expires=_MESSAGE_SECONDS, retry=False)
    except (KombuError, OSError) as error:
        logger.warning("%s was not queued, and is left to the next tick: %s", task.name, error)
