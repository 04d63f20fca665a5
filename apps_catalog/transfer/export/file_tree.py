"""A version's files, byte for byte, in a folder or a zip."""

import io
import posixpath
import stat
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from apps_catalog.access.names import check_tree
from apps_catalog.access.refusals import refusal
from apps_catalog.models import AppVersion
from apps_catalog.versions.engine import files_of
from apps_catalog.versions.store import Files
from slipway.model.app import AppFile


def tree_of(version: AppVersion) -> Files:
    """Its files. A link that import followed is restored if the copy still equals its target."""
    files = files_of(version)
    tree = dict(files)
    for path, target in version.layout.get("links", {}).items():
        reached = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        if (copies := _below(files, path)) and copies == _below(files, reached):
            for rest in copies:
                tree.pop(path + rest, None)
            tree[path] = AppFile(b"", 0o777, target)
    return tree


def write_folder(files: Files, folder: Path, layout: Mapping[str, Any]) -> None:
    check_tree(files)
    if folder.exists() and any(entry.name != ".git" for entry in folder.iterdir()):
        raise refusal(f"{folder} is not empty.", "Export into a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, file in files.items():
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.link:
            target.symlink_to(file.link)
        else:
            target.write_bytes(file.content)
            target.chmod(file.mode)
    for path, mode in sorted(layout.get("folders", {}).items(), reverse=True):
        if not any(f"{path}/".startswith(f"{taken}/") for taken in files):
            (folder / path).mkdir(parents=True, exist_ok=True)
            (folder / path).chmod(mode)


def as_zip(files: Files, name: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, file in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{name}/{path}")
            entry.external_attr = (file.mode | (stat.S_IFLNK if file.link else stat.S_IFREG)) << 16
            archive.writestr(entry, file.link or file.content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _below(files: Files, path: str) -> dict[str, AppFile]:
    """The file at `path`, or those in that folder, by the rest of their path."""
    return {
        each.removeprefix(path): file
        for each, file in files.items()
        if f"{each}/".startswith(f"{path}/")
    }
