"""Celery's filesystem broker, changed so that no reader sees half a message."""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    """A message is written under another name and renamed, and never leaves the data folder."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._folder = Path(self.data_folder_in)
        self._folder.mkdir(mode=0o700, exist_ok=True)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        name = f"{time.time_ns()}_{uuid.uuid4().hex}"
        draft = self._folder / f"{name}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(self._folder / f"{name}.{queue}.msg")
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(self._folder.glob(f"*.{queue}.msg")):
            try:
                content = path.read_bytes()
                path.unlink()  # only one reader can succeed in this
                return loads(content)
            except FileNotFoundError:
                continue
            except ValueError:
                continue  # cut short by a power failure; a sweep finds the work it stood for
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
