"""A user's folder as a zip, which is sent while it is made and never held whole."""

import io
import stat
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from slipway.model.diagnostics import Refused
from slipway.model.limits import MB, Limits
from slipway.runners.base import Excerpt, Runner, TreeEntry

NOTES = "ZIP-NOTES.txt"
_BYTES_IN_A_CALL = 4 * MB
_FILES_IN_A_CALL = 500  # a call through sudo or ssh costs far more than a small file does
_EARLIEST, _LATEST = 315_705_600, 4_354_560_000  # a zip's dates run from 1980 to 2107
_LEFT_OUT = {
    "withheld": "left out, as it may hold a password",
    "outside": "left out, as it is a link that leads out of the session's folder",
    "unreadable": "left out, as it could not be read",
    "other": "left out, as it is a link to a folder, or no ordinary file",
}
_CHANGED = "changed during the download, so this copy may be incomplete"


def zip_folder(
    runner: Runner, folder: str, top: str, *, inside: str, withheld: Sequence[str], limits: Limits
) -> Iterator[bytes]:
    """Its entries are in a folder named `top`. Raises `Refused` at once for one past a limit."""
    entries = runner.tree(folder, limits.zip_files + 1, inside=inside, withheld=withheld)
    if len(entries) > limits.zip_files:
        raise Refused(limits.exceeded("zip_files", "The number of files in the folder"))
    if sum(each.size for each in entries) > limits.zip_bytes:
        raise Refused(limits.exceeded("zip_bytes", "The folder's size"))
    return filter(None, _FolderZip(runner, folder, top, inside).pieces(entries))


class _Pipe(io.RawIOBase):
    """It cannot seek, so `zipfile` writes each size after its file."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, piece: Any) -> int:
        self._written += piece
        return len(piece)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


class _FolderZip:
    def __init__(self, runner: Runner, folder: str, top: str, inside: str) -> None:
        self._runner, self._folder, self._top, self._inside = runner, folder, top, inside
        self._notes: dict[str, str] = {}

    def pieces(self, entries: Sequence[TreeEntry]) -> Iterator[bytes]:
        """A runner that fails ends the stream with its error, so the download shows as failed."""
        self._notes = {x.path: _LEFT_OUT[x.kind] for x in entries if x.kind in _LEFT_OUT}
        pipe = _Pipe()
        with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
            for folder in (each for each in entries if each.kind == "folder"):
                archive.writestr(self._header(folder), b"")
            for file, first in self._first_pieces(x for x in entries if x.kind == "file"):
                with archive.open(self._header(file), "w") as member:
                    for piece in self._content(file, first):
                        member.write(piece)
                        yield pipe.take()
            if self._notes:
                lines = (f"{_name(path)}: {note}\n" for path, note in sorted(self._notes.items()))
                archive.writestr(NOTES, "".join(lines))  # beside `top`, so it replaces no file
        yield pipe.take()

    def _first_pieces(self, files: Iterable[TreeEntry]) -> Iterator[tuple[TreeEntry, Excerpt]]:
        for batch in _batches(files):
            paths = {f"{self._folder}/{each.path}": each for each in batch}
            limit = min(batch[-1].size, _BYTES_IN_A_CALL)
            found = self._runner.read_many(list(paths), limit, inside=self._inside)
            for path, file in paths.items():
                if path in found:
                    yield file, found[path]
                else:
                    self._notes[file.path] = _LEFT_OUT["unreadable"]

    def _content(self, file: TreeEntry, first: Excerpt) -> Iterator[bytes]:
        """No more than the size that was listed, so a growing file cannot pass the limit."""
        path, done = f"{self._folder}/{file.path}", 0
        piece: Excerpt | None = first
        while piece:
            content = piece.content[: file.size - done]
            done += len(content)
            yield content
            if piece.size != file.size:
                self._notes[file.path] = _CHANGED
            if done == file.size or not content:
                return
            piece = self._runner.read(path, _BYTES_IN_A_CALL, start=done, inside=self._inside)
        self._notes[file.path] = _CHANGED

    def _header(self, entry: TreeEntry) -> zipfile.ZipInfo:
        name = _name(f"{self._top}/{entry.path}") + ("/" if entry.kind == "folder" else "")
        modified = time.localtime(min(max(entry.modified, _EARLIEST), _LATEST))
        header = zipfile.ZipInfo(name, modified[:6])
        header.external_attr = (stat.S_IFMT(entry.mode) | entry.mode & 0o777) << 16
        header.file_size = entry.size  # by which `zipfile` chooses the 64-bit format
        if entry.kind == "file":
            header.compress_type = zipfile.ZIP_DEFLATED
        return header


def _batches(files: Iterable[TreeEntry]) -> Iterator[list[TreeEntry]]:
    """By size, since one call reads the same amount of each of its files."""
    batch: list[TreeEntry] = []
    for file in sorted(files, key=lambda each: each.size):
        is_full = len(batch) == _FILES_IN_A_CALL or (len(batch) + 1) * file.size > _BYTES_IN_A_CALL
        if batch and is_full:
            yield batch
            batch = []
        batch.append(file)
    if batch:
        yield batch


def _name(path: str) -> str:
    """Bytes that are not UTF-8 are spelt out. Windows would take a backslash for a slash."""
    text = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return text.replace("\\", "%")
