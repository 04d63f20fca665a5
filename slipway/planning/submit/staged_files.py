"""The files of a session folder: the app's `template/`, and OOD's records of the launch."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
from cachetools import cached

from slipway.model import session_files
from slipway.model.app import App, is_litter, is_utf_16, language_of
from slipway.model.form import Form
from slipway.plan import MASK, StagedFile
from slipway.planning.submit.script_keys import plain_native
from slipway.planning.submit.scripts import (
    as_runnable,
    is_program,
    is_shell_script,
    is_utf_16_script,
    names_read_by,
)
from slipway.render.rendered import Rendered

_FOLDER = "template/"
_MAIN_SCRIPT = "script.sh"
_RUN_BY_THE_JOB = (_MAIN_SCRIPT, "before.sh", "after.sh", "clean.sh")


@dataclass(frozen=True)
class TemplateFolder:
    # These go to the renderer. Scripts in UTF-16 are among them, so that it reports the encoding.
    templates: tuple[str, ...]
    copies: tuple[StagedFile, ...]


@cached(WeakKeyDictionary[App, TemplateFolder](), key=lambda app: app, lock=Lock())
def template_folder(app: App) -> TemplateFolder:
    contents = {
        path: file.content
        for path, file in sorted(app.files.items())
        if path.lower().startswith(_FOLDER) and not is_litter(path) and not path.endswith(".swp")
    }
    templates = [path for path in contents if language_of(path) and not app.files[path].link]
    made = set(map(staged_name, templates))
    plain = [path for path in contents if staged_name(path) not in made]
    read = names_read_by(
        content for path, content in contents.items() if is_shell_script(staged_name(path), content)
    )
    sourced = {path for path in plain if posixpath.basename(path) in read}
    unreadable = [
        path
        for path in plain
        if is_utf_16_script(path, contents[path]) or (path in sourced and is_utf_16(contents[path]))
    ]
    copies = [_copy(app, path, path in sourced) for path in plain if path not in unreadable]
    links = _links_in_lower_case(set(map(staged_name, contents)))
    return TemplateFolder((*templates, *unreadable), (*copies, *links))


def staged_name(path: str) -> str:
    name = path[len(_FOLDER) :]
    return name.rpartition(".")[0] if language_of(name) else name


def _links_in_lower_case(names: set[str]) -> Iterator[StagedFile]:
    """The job runs script.sh, which on Windows and macOS is the same name as Script.sh."""
    spellings = {name.lower(): name for name in sorted(names)}
    for name in _RUN_BY_THE_JOB:
        if name in spellings and name not in names:
            yield StagedFile(name, 0o777, link=spellings[name])


def _mode(app: App, path: str, content: bytes) -> int:
    """Many zips, and anything that has been on Windows, have lost the permission to execute."""
    name = staged_name(path)
    runs = name == _MAIN_SCRIPT or is_program(name, content)
    return app.files[path].mode | (0o700 if runs else 0o600)


def _copy(app: App, path: str, is_sourced: bool) -> StagedFile:
    name, file = staged_name(path), app.files[path]
    if file.link:
        return StagedFile(name, file.mode, link=file.link)
    content = as_runnable(name, file.content, is_sourced=is_sourced)
    if content != file.content:
        return StagedFile(name, _mode(app, path, content), content=content)
    return StagedFile(name, _mode(app, path, content), source=path)


def from_template_folder(app: App, rendered: Mapping[str, Rendered]) -> Iterator[StagedFile]:
    folder = template_folder(app)
    yield from folder.copies
    for each in (rendered[path] for path in folder.templates):
        if each.text is not None:
            name, content = staged_name(each.file), each.text.encode()
            yield StagedFile(name, _mode(app, each.file, content), content)


def records(form: Form, script: str, options: Mapping[str, Any]) -> Iterator[StagedFile]:
    context = {
        each.name: MASK if each.widget == "password_field" else each.value
        for each in form.fields
        if not each.fixed
    }
    if "native" in options:
        options = {**options, "native": plain_native(options["native"])}
    yield StagedFile(session_files.JOB_SCRIPT, 0o700, script.encode())
    for name, content in ((session_files.CONTEXT, context), (session_files.JOB_OPTIONS, options)):
        yield StagedFile(name, 0o600, msgspec.json.format(msgspec.json.encode(content)) + b"\n")
