"""All that is done with a user's rights, written once for every runner.

`sudo` and `ssh` send this file to a python3 that runs as the user, so nothing is installed there.
That may be a login node's Python 3.6: hence the quoted types and the standard library alone.
Arguments and answers are JSON values, with bytes in base64.
"""

import base64
import contextlib
import errno
import itertools
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

ANSWER_PREFIX = "slipway-answer "
_MAX_OUTPUT_BYTES = 256 * 1024 * 1024


class Failure(Exception):
    """The text names the cause in words fit for a user."""


def run(
    argv: "list[str]", stdin: str, environment: "dict[str, str]", folder: str, seconds: float
) -> "dict[str, Any] | None":
    """None if it was stopped for taking too long."""
    if not Path(folder).is_dir():
        raise Failure(f"The folder {folder} does not exist.")
    # Files, not pipes: a daemon that the command leaves behind would hold a pipe open for ever.
    with _scratch() as given, _scratch() as stdout, _scratch() as stderr:
        given.write(stdin.encode())
        given.seek(0)
        try:
            process = subprocess.Popen(
                argv,
                stdin=given,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Failure(
                f"{argv[0]} was not found. Install it, or name its folder in the cluster file."
            ) from None
        except ValueError as error:
            raise Failure(f"{argv[0]} cannot be given these arguments: {error}.") from None
        if not _wait_or_kill(process, seconds):
            return None
        return {"status": process.returncode, "stdout": _text(stdout), "stderr": _text(stderr)}


def _wait_or_kill(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    # A thread, because Popen.wait(timeout) polls, which adds up to 50 ms to every command.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    waiter.join(seconds)
    if not waiter.is_alive():
        return True
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    return False


def _scratch() -> "IO[bytes]":
    if hasattr(os, "memfd_create"):  # works on a full disk
        return os.fdopen(os.memfd_create("slipway"), "w+b")
    return tempfile.TemporaryFile()


def _text(output: "IO[bytes]") -> str:
    if output.seek(0, os.SEEK_END) > _MAX_OUTPUT_BYTES:
        raise Failure("The command printed more than the limit of 256 MB.")
    output.seek(0)
    return output.read().decode(errors="replace")


def read(paths: "list[str]", start: int, limit: int, inside: "str | None") -> "list[Any]":
    """One answer for each path. A negative `start` counts from the end."""
    return [_attempt(_read_one, path, start, limit, inside) for path in paths]


def _read_one(path: str, start: int, limit: int, inside: "str | None") -> "dict[str, Any] | None":
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        descriptor = os.open(_confined(path, inside), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Failure(f"{path} is not an ordinary file.")
        offset = start if start >= 0 else max(0, status.st_size + start)
        content = os.pread(descriptor, limit, offset)
        return {"content": base64.b64encode(content).decode(), "size": status.st_size}
    finally:
        os.close(descriptor)


def _confined(path: str, inside: "str | None") -> Path:
    if inside is None:
        return Path(path)
    real, root = Path(os.path.realpath(path)), Path(os.path.realpath(inside))
    if real != root and root not in real.parents:
        raise Failure(f"{path} lies outside {inside}.")
    return real


def entries(folder: str, limit: int, inside: "str | None") -> "list[dict[str, Any]]":
    with os.scandir(_confined(folder, inside)) as found:
        return [_entry(each) for each in itertools.islice(found, limit)]


def _entry(entry: "os.DirEntry[str]") -> "dict[str, Any]":
    try:
        status = entry.stat()
    except OSError:  # a broken link, or a file that has just gone
        return {"name": entry.name, "kind": "other", "size": 0, "modified": 0}
    kind = {stat.S_IFDIR: "folder", stat.S_IFREG: "file"}.get(stat.S_IFMT(status.st_mode), "other")
    return {"name": entry.name, "kind": kind, "size": status.st_size, "modified": status.st_mtime}


def stage(folder: str, home: str, files: "list[dict[str, Any]]") -> None:
    root = Path(folder)
    if Path(home) in root.parents and not Path(home).is_dir():
        raise Failure(f"Your home folder {home} does not exist. Ask an admin to create it.")
    root.mkdir(mode=0o700, parents=True)
    try:
        root.chmod(0o700)  # a default ACL may have widened it
        for file in sorted(files, key=lambda each: each["link"] is not None):
            _write(root / file["path"], file, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _write(path: Path, file: "dict[str, Any]", folder: str) -> None:
    # Links come last, so a plain name in the new folder can lead nowhere else.
    if "/" in file["path"] or file["link"] is not None:
        _confined(str(path), folder).parent.mkdir(parents=True, exist_ok=True)
    if file["link"] is not None:
        path.symlink_to(file["link"])
        return
    try:
        with path.open("wb") as written:
            os.fchmod(written.fileno(), file["mode"] & 0o777)
            written.write(base64.b64decode(file["content"]))
    except OSError as error:
        error.filename = str(path)  # a failed write does not say where
        raise


def remove(folder: str) -> None:
    if Path(folder).is_symlink():
        Path(folder).unlink()
    elif Path(folder).exists():
        shutil.rmtree(folder)


def _attempt(operation: Any, *arguments: Any, **named: Any) -> "dict[str, Any]":
    try:
        return {"value": operation(*arguments, **named)}
    except Failure as failure:
        return {"failure": str(failure)}
    except ValueError as error:
        return {"failure": f"That is not a usable path: {error}."}
    except OSError as error:
        cure = " Free some space there, then try again." if error.errno in _FULL else ""
        return {"failure": f"{error.filename or 'The file'}: {error.strerror}.{cure}"}


_FULL = (errno.ENOSPC, errno.EDQUOT)
_OPERATIONS = {each.__name__: each for each in (run, read, entries, stage, remove)}


def answer(operation: str, arguments: "dict[str, Any]", inherited: "dict[str, str]") -> Any:
    if operation == "run":
        arguments = {**arguments, "environment": {**inherited, **arguments["environment"]}}
    return _attempt(_OPERATIONS[operation], **arguments)


if __name__ == "__main__":
    _operation, _arguments = json.loads(sys.stdin.buffer.readline())
    # On a line of its own, since a login script may have printed something.
    print("\n" + ANSWER_PREFIX + json.dumps(answer(_operation, _arguments, dict(os.environ))))
