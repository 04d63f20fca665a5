"""A worker and beat have no port to ask, so they show their health by touching a file."""

from pathlib import Path

from django.conf import settings


def touch(**_: object) -> None:
    if settings.SLIPWAY_HEARTBEAT_FILE:
        Path(settings.SLIPWAY_HEARTBEAT_FILE).touch()
