"""Everything that is done with a user's rights, written once for every runner.

`sudo` and `ssh` send this file to a python3 that runs as the user, so nothing is installed there.
That may be a login node's Python 3.6: hence the quoted types and the standard library alone.
Arguments and answers are JSON values, with bytes in base64.
"""

import base64
import contextlib
import errno
import hashlib
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, Any

ANSWER_PREFIX = "slipway-answer "
_MAX_OUTPUT_BYTES = 256 * 1024 * 1024
_MAX_COMPARED_BYTES = 64 * 1024 * 1024  # a page does not wait for a larger file's fingerprint
_COUNTING_SECONDS = 10
_REMOVAL_TRIES = 20

# How `unstage` knows a file. A link is known by LINK and its target, any other by its SHA-256.
ANY_CONTENT = "any"
LINK = "link:"


class AgentError(Exception):
    """The text names the cause in words fit for a user."""


def run(
    argv: "list[str]", stdin: str, environment: "dict[str, str]", folder: str, seconds: float
) -> "dict[str, Any] | None":
    """None if it was stopped for taking too long."""
    if not Path(folder).is_dir():
        raise AgentError(f"The folder {folder} does not exist.")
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
            raise AgentError(
                f"{argv[0]} was not found. Install it, or name its folder in the cluster file."
            ) from None
        except ValueError as error:
            raise AgentError(f"{argv[0]} cannot be given these arguments: {error}.") from None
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
        raise AgentError("The command printed more than the limit of 256 MB.")
    output.seek(0)
    return output.read().decode(errors="replace")


def read(paths: "list[str]", start: int, limit: int, inside: "str | None") -> "list[Any]":
    """One answer for each path. A negative `start` counts from the end."""
    return [_attempt(_read_one, path, start, limit, inside) for path in paths]


def _read_one(path: str, start: int, limit: int, inside: "str | None") -> "dict[str, Any] | None":
    # NFS remembers for up to a minute that a file is missing, unless its folder is opened anew.
    with contextlib.suppress(OSError):
        os.close(os.open(_local(path).parent, os.O_RDONLY | os.O_DIRECTORY))
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        descriptor = os.open(_confined(path, inside), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise AgentError(f"{path} is not an ordinary file.")
        offset = start if start >= 0 else max(0, status.st_size + start)
        content = os.pread(descriptor, limit, offset)
        return {"content": base64.b64encode(content).decode(), "size": status.st_size}
    finally:
        os.close(descriptor)


def _local(path: str) -> Path:
    """Paths travel as UTF-8, but Python 3.6 with no locale takes file names for ASCII."""
    return Path(os.fsdecode(path.encode("utf-8", "surrogateescape")))


def _portable(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "surrogateescape")


def _confined(path: str, inside: "str | None") -> Path:
    if inside is None:
        return _local(path)
    real, root = Path(os.path.realpath(_local(path))), Path(os.path.realpath(_local(inside)))
    if real != root and root not in real.parents:
        raise AgentError(f"{path} lies outside {inside}.")
    return real


def entries(
    folder: str, start: int, limit: int, inside: "str | None", staged: "dict[str, str]"
) -> "dict[str, Any]":
    """One page of a folder's entries, with folders first and then by name, and their total.

    `staged` describes files as for `unstage`, from `inside`. Those that still match come last.
    """
    with os.scandir(_confined(folder, inside)) as found:
        ordered = sorted(found, key=_sort_key)
    root = os.path.realpath(_local(inside or folder))
    known = {str(Path(root, _local(name))): staged[name] for name in staged}
    parents = {str(parent) for path in known for parent in Path(path).parents}
    own = {each.name for each in ordered if _is_staged(each, known, parents)}
    ordered.sort(key=lambda each: each.name in own)
    page = [dict(_entry(x), is_staged=x.name in own) for x in ordered[start : start + limit]]
    return {"entries": page, "total": len(ordered)}


def _is_staged(entry: "os.DirEntry[str]", known: "dict[str, str]", parents: "set[str]") -> bool:
    """A folder is, if all that it holds is."""
    with contextlib.suppress(OSError):
        if entry.is_dir(follow_symlinks=False):
            if entry.path not in parents:
                return False
            with os.scandir(entry.path) as inner:
                return all(_is_staged(each, known, parents) for each in inner)
        if entry.path in known and known[entry.path] != ANY_CONTENT:
            is_small = entry.stat(follow_symlinks=False).st_size <= _MAX_COMPARED_BYTES
            return is_small and _fingerprint(Path(entry.path)) == known[entry.path]
        return entry.path in known
    return False


def _sort_key(entry: "os.DirEntry[str]") -> "tuple[bool, str, str]":
    name, is_folder = _portable(entry.name), False
    with contextlib.suppress(OSError):  # a link that leads in a circle
        is_folder = entry.is_dir()
    return not is_folder, name.casefold(), name


def _entry(entry: "os.DirEntry[str]") -> "dict[str, Any]":
    name = _portable(entry.name)
    try:
        status = entry.stat()
    except OSError:  # a broken link, or a file that has just gone
        return {"name": name, "kind": "other", "size": 0, "modified": 0}
    kind = {stat.S_IFDIR: "folder", stat.S_IFREG: "file"}.get(stat.S_IFMT(status.st_mode), "other")
    return {"name": name, "kind": kind, "size": status.st_size, "modified": status.st_mtime}


def tree(folder: str, inside: str, withheld: "list[str]", limit: int) -> "list[dict[str, Any]]":
    """What a folder holds at any depth, as far as `limit` entries. It enters no link.

    The files in `withheld`, which are named from `inside`, are known under any other name too.
    """
    private = set()
    for name in withheld:
        with contextlib.suppress(OSError):
            status = (_local(inside) / _local(name)).stat()
            private.add((status.st_dev, status.st_ino))
    root = _confined(folder, inside)
    found: list[dict[str, Any]] = []
    waiting = [root]
    while waiting:
        with os.scandir(waiting.pop()) as inner:
            for path in (Path(each.path) for each in inner):
                if len(found) >= limit:
                    return found
                entry = _tree_entry(path, inside, private)
                found.append(dict(entry, path=_portable(str(path.relative_to(root)))))
                if entry["kind"] == "folder":
                    waiting.append(path)
    return found


def _tree_entry(path: Path, inside: str, private: "set[tuple[int, int]]") -> "dict[str, Any]":
    try:
        status = _confined(_portable(str(path)), inside).stat()
    except AgentError:
        return {"kind": "outside"}
    except OSError:
        return {"kind": "unreadable"}
    is_folder = stat.S_ISDIR(status.st_mode) and not path.is_symlink()
    if (status.st_dev, status.st_ino) in private:
        return {"kind": "withheld"}
    if not (is_folder or stat.S_ISREG(status.st_mode)):
        return {"kind": "other"}
    if not os.access(path, os.R_OK | os.X_OK if is_folder else os.R_OK):
        return {"kind": "unreadable"}
    return {
        "kind": "folder" if is_folder else "file",
        "size": 0 if is_folder else status.st_size,
        "modified": status.st_mtime,
        "mode": status.st_mode,
    }


def stage(folder: str, home: str, files: "list[dict[str, Any]]") -> None:
    root = _local(folder)
    if _local(home) in root.parents and not _local(home).is_dir():
        raise AgentError(f"Your home folder {home} does not exist. Ask an admin to create it.")
    root.mkdir(mode=0o700, parents=True)
    try:
        root.chmod(0o700)  # a default ACL may have widened it
        for file in sorted(files, key=lambda each: each["link"] is not None):
            _write(root / _local(file["path"]), file, folder)
    except BaseException:
        shutil.rmtree(root, ignore_errors=True)
        raise


def _write(path: Path, file: "dict[str, Any]", folder: str) -> None:
    # Links come last, so a plain name in the new folder can lead nowhere else.
    if "/" in file["path"] or file["link"] is not None:
        _confined(_portable(str(path)), folder).parent.mkdir(parents=True, exist_ok=True)
    if file["link"] is not None:
        path.symlink_to(os.fsdecode(file["link"].encode()))
        return
    try:
        with path.open("wb") as written:
            os.fchmod(written.fileno(), file["mode"] & 0o777)
            written.write(base64.b64decode(file["content"]))
    except OSError as error:
        error.filename = str(path)  # a failed write does not say where
        raise


def unstage(folder: str, files: "dict[str, str]") -> None:
    """Deletes those of the files that are as described, and the folders that this empties."""
    root = Path(os.path.realpath(_local(folder)))
    emptied = {root}
    # Passwords go first, so that no other file's trouble leaves them behind.
    for name in sorted(files, key=lambda each: files[each] != ANY_CONTENT):
        path = root / _local(name)
        if root not in path.parents or os.path.realpath(path.parent) != str(path.parent):
            continue  # a link on the way leads to files that were never staged
        emptied.update(each for each in path.parents if root in each.parents)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if files[name] == ANY_CONTENT:
                _delete_file(path)
            else:
                with contextlib.suppress(PermissionError):  # its user has locked it, so it stays
                    if _fingerprint(path) == files[name]:
                        path.unlink()
    for each in sorted(emptied, reverse=True):
        with contextlib.suppress(OSError):  # it holds something else
            each.rmdir()


def _delete_file(path: Path) -> None:
    if not stat.S_ISDIR(path.lstat().st_mode):
        _make_writable(path.parent)
        path.unlink()


def _make_writable(folder: Path) -> None:
    """Some programs, such as Go, leave their folders read-only."""
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        with contextlib.suppress(OSError):
            folder.chmod(folder.stat().st_mode | stat.S_IRWXU)


def _fingerprint(path: Path) -> "str | None":
    if path.is_symlink():
        return LINK + _portable(os.readlink(path))  # noqa: PTH115 - Path.readlink needs 3.9
    if not path.is_file():
        return None
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for piece in iter(lambda: file.read(1 << 20), b""):
            digest.update(piece)
    return digest.hexdigest()


def usage(folder: str) -> "dict[str, Any] | None":
    """What `remove` would delete, so a link counts as one file. None if there is no folder."""
    root = _local(folder)
    if root.is_symlink():
        return {"files": 1, "size": 0, "is_whole": True}
    if not root.exists():
        return None
    files = size = 0
    closed: list[OSError] = []
    deadline = time.monotonic() + _COUNTING_SECONDS
    for parent, folders, names in os.walk(root, onerror=closed.append):
        for name in folders + names:
            if time.monotonic() > deadline:
                return {"files": files, "size": size, "is_whole": False}
            with contextlib.suppress(OSError):  # it has just gone
                status = Path(parent, name).lstat()
                files += not stat.S_ISDIR(status.st_mode)
                size += status.st_size if stat.S_ISREG(status.st_mode) else 0
    return {"files": files, "size": size, "is_whole": not closed}


def remove(folder: str) -> None:
    root = _local(folder)
    if root.is_symlink():
        root.unlink()
    # A job that is ending may add a file between the emptying of a folder and its removal.
    for _ in range(_REMOVAL_TRIES):
        shutil.rmtree(root, ignore_errors=True)
        if not root.exists():
            return
        _make_writable(root)
        for parent, folders, _names in os.walk(root):
            for each in (Path(parent, name) for name in folders):
                if not each.is_symlink():
                    _make_writable(each)
        time.sleep(0.05)
    shutil.rmtree(root)  # for its error


def _attempt(operation: Any, *arguments: Any, **named: Any) -> "dict[str, Any]":
    try:
        return {"value": operation(*arguments, **named)}
    except AgentError as failure:
        return {"failure": str(failure)}
    except ValueError as error:
        return {"failure": f"That is not a usable path: {error}."}
    except OSError as error:
        cure = " Free some space there, then try again." if error.errno in _FULL else ""
        return {"failure": f"{error.filename or 'The file'}: {error.strerror}.{cure}"}


_FULL = (errno.ENOSPC, errno.EDQUOT)
_OPERATIONS = {
    each.__name__: each for each in (run, read, entries, tree, stage, unstage, usage, remove)
}


def answer(operation: str, arguments: "dict[str, Any]", inherited: "dict[str, str]") -> Any:
    if operation == "run":
        arguments = {**arguments, "environment": {**inherited, **arguments["environment"]}}
    return _attempt(_OPERATIONS[operation], **arguments)


if __name__ == "__main__":
    _operation, _arguments = json.loads(sys.stdin.buffer.readline())
    # On a line of its own, since a login script may have printed something.
    print("\n" + ANSWER_PREFIX + json.dumps(answer(_operation, _arguments, dict(os.environ))))
