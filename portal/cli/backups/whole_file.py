"""A private file that gets its name only once it is whole, so not even SIGKILL leaves a part."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_PRIVATE = 0o600


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    with _unnamed_in(path.parent) as file:
        yield file
        file.flush()
        # A link cannot replace a file, so it has a second name for a moment.
        step = path.with_name(f".{path.name}.{os.getpid()}.new")
        for earlier in path.parent.glob(f".{glob.escape(path.name)}.*.new"):
            earlier.unlink(missing_ok=True)
        try:
            _name(file, step)
            step.replace(path)
        finally:
            step.unlink(missing_ok=True)


def _unnamed_in(folder: Path) -> IO[bytes]:
    try:
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, _PRIVATE), "w+b")
    except OSError:  # NFS, for one, cannot make a file that gets its name later
        return tempfile.TemporaryFile(dir=folder)


def _name(file: IO[bytes], path: Path) -> None:
    os.fsync(file)
    try:
        # Python follows the link in /proc only if it is given a descriptor, which Linux ignores.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
    except OSError:
        file.seek(0)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _PRIVATE), "wb") as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            os.fsync(copy)
