"""What the file editor does to a draft. Each is one step of undo; see `drafts`."""

import codecs
from dataclasses import replace

from apps_catalog.access.refusals import refusal
from apps_catalog.models import AppVersion
from apps_catalog.text.yaml_edit.cuts import newline_of
from apps_catalog.versions import drafts
from apps_catalog.versions.engine import files_of
from slipway.model.app import AppFile


def save_text(draft: AppVersion, revision: int, path: str, text: str) -> None:
    """Keeps the file's mode, line ends and byte-order mark, which a browser does not."""
    old = _files(draft, revision).get(path) or AppFile(b"", _first_mode(text.encode()))
    newline = newline_of(old.content.decode(errors="replace"))
    mark = codecs.BOM_UTF8 if old.content.startswith(codecs.BOM_UTF8) else b""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\n", newline)
    mode = _first_mode(b"") if old.link else old.mode
    drafts.change(draft, revision, {path: AppFile(mark + text.encode(), mode)})


def add(draft: AppVersion, revision: int, path: str, content: bytes = b"") -> None:
    _check_is_free(draft, revision, path)
    upload(draft, revision, path, content)


def upload(draft: AppVersion, revision: int, path: str, content: bytes) -> None:
    """Replaces a file of the same name."""
    old = _files(draft, revision).get(path)
    mode = old.mode if old and not old.link else _first_mode(content)
    drafts.change(draft, revision, {path: AppFile(content, mode)})


def rename(draft: AppVersion, revision: int, path: str, new_path: str) -> None:
    file = _existing(draft, revision, path)
    if new_path != path:
        _check_is_free(draft, revision, new_path)
        drafts.change(draft, revision, {path: None, new_path: file})


def delete(draft: AppVersion, revision: int, path: str) -> None:
    _existing(draft, revision, path)
    drafts.change(draft, revision, {path: None})


def set_executable(draft: AppVersion, revision: int, path: str, executable: bool) -> None:
    file = _existing(draft, revision, path)
    mode = file.mode | (file.mode & 0o444) >> 2 if executable else file.mode & ~0o111
    drafts.change(draft, revision, {path: replace(file, mode=mode)})


def _first_mode(content: bytes) -> int:
    return 0o755 if content.startswith(b"#!") else 0o644


def _files(draft: AppVersion, revision: int) -> dict[str, AppFile]:
    drafts.claim(draft, revision)
    return dict(files_of(draft))


def _existing(draft: AppVersion, revision: int, path: str) -> AppFile:
    if file := _files(draft, revision).get(path):
        return file
    raise refusal(f"The draft has no file {path}.")


def _check_is_free(draft: AppVersion, revision: int, path: str) -> None:
    if path in _files(draft, revision):
        raise refusal(f"There is already a file {path}.", "Choose another name.")
