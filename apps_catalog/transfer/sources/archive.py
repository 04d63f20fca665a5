"""Unpacking a zip that anyone may have made."""

import shutil
import stat
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from apps_catalog.access.names import check_path
from apps_catalog.access.refusals import refusal
from apps_catalog.transfer.sources import contents
from slipway.model.app import is_litter
from slipway.model.limits import Limits

_MADE_ON_UNIX = 3
_ENCRYPTED = 0x1
_NAME_IS_UTF_8 = 0x800
_LONGEST_LINK = 4096
# zipfile inflates these a piece at a time. The others can fill the memory in one step.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


def unpack(file: IO[bytes], name: str, root: Path, limits: Limits) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            contents.check_count(len(archive.infolist()), limits)
            entries = _entries(archive)
            sizes = {path: each.file_size for path, each in entries.items() if not _is_folder(each)}
            contents.check_sizes(sizes, limits)
            _check_nothing_is_inside_a_file(entries)
            for path, entry in entries.items():
                _extract(archive, entry, root / path)
    except _DAMAGE as error:
        raise refusal(f"{name} cannot be read as a zip: {error}.", "Pack it again.") from None


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        written = PurePosixPath(_name_of(entry).replace("\\", "/"))  # as Windows may write it
        path = str(written)
        if path == "." or is_litter(path):
            continue
        check_path(path)
        if entry.flag_bits & _ENCRYPTED:
            raise refusal(f"{path} is encrypted.", "Pack the zip without a password.")
        if entry.compress_type not in _METHODS:
            raise refusal(f"{path} is packed by an unusual method.", "Pack the zip with Deflate.")
        if path in entries and not _is_folder(entry):
            raise refusal(f"The zip holds {path} twice.", "Pack it again.")
        entries[path] = entry
    return entries


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and zipfile then takes it for DOS's code page."""
    if entry.create_system != _MADE_ON_UNIX or entry.flag_bits & _NAME_IS_UTF_8:
        return entry.filename
    return entry.filename.encode("cp437").decode(errors="replace")


def _check_nothing_is_inside_a_file(entries: dict[str, zipfile.ZipInfo]) -> None:
    """An entry below a link would be written wherever that link points."""
    for path in entries:
        for parent in map(str, PurePosixPath(path).parents):
            if parent in entries and not _is_folder(entries[parent]):
                raise refusal(f"{path} lies inside {parent}, which is a link or a file.")


def _is_folder(entry: zipfile.ZipInfo) -> bool:
    return entry.filename.endswith(("/", "\\"))


def _extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = entry.external_attr >> 16 if entry.create_system == _MADE_ON_UNIX else 0
    if _is_folder(entry):
        target.mkdir(exist_ok=True)
        target.chmod((mode & 0o777 or 0o755) | 0o700)
        return
    with archive.open(entry) as packed:
        if stat.S_ISLNK(mode):
            if not 0 < entry.file_size < _LONGEST_LINK:
                raise ValueError(f"{entry.filename} is a damaged link")
            target.symlink_to(packed.read().decode())
            return
        with target.open("xb") as file:
            shutil.copyfileobj(packed, file)
    target.chmod((mode & 0o777 or 0o644) | 0o400)
