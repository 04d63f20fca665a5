"""One `slipway serve` to a data folder, and so one host to its SQLite database."""

import fcntl
import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from portal.core import data_folder
from portal.core.errors import CannotRun


class Holder(NamedTuple):
    path: Path
    host: str
    pid: int
    origin: str


def holder(folder: Path) -> Holder | None:
    """The `slipway serve` that last took this folder and has not given it up."""
    path = folder / "serve.json"
    try:
        found = Holder(path, **json.loads(path.read_text()))
    except (FileNotFoundError, ValueError):
        return None
    # Locks on a network file system may not reach other hosts, so there the record counts alone.
    # Elsewhere another name only means that this machine or container was renamed.
    is_ours = found.host == socket.gethostname()
    return found if is_ours or data_folder.is_on_network(folder) else None


@contextmanager
def hold(folder: Path) -> Iterator[Callable[[str], None]]:
    """Gives a function that records the origin, for other commands and other hosts."""
    with (folder / "serve.lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            other = holder(folder)
            where = f" (process {other.pid}, at {other.origin})" if other else ""
            raise CannotRun(
                f"The data folder {folder} is in use by another `slipway serve`{where}. "
                "Stop that one, sign in to it with `slipway link`, or choose another --data."
            ) from None
        except OSError as error:
            raise CannotRun(
                f"Files in {folder} cannot be locked ({error.strerror}), which SQLite needs. "
                "Choose a folder on a local disk with --data."
            ) from None
        try:
            yield partial(_record, folder)
        finally:
            (folder / "serve.json").unlink(missing_ok=True)


def _record(folder: Path, origin: str) -> None:
    details = {"host": socket.gethostname(), "pid": os.getpid(), "origin": origin}
    (folder / "serve.json").write_text(json.dumps(details))
