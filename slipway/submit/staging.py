"""The files of a session folder: the app's `template/`, and OOD's records of the launch."""

import codecs
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any

import msgspec
from cachetools import LRUCache, cached

from slipway.app import App, language_of
from slipway.form.model import Form
from slipway.jobscript import files
from slipway.plan import MASK, StagedFile
from slipway.render.rendered import Rendered

_FOLDER = "template/"
_MAIN_SCRIPT = "script.sh"


@dataclass(frozen=True)
class TemplateFolder:
    templates: tuple[str, ...]  # to be rendered
    copies: tuple[StagedFile, ...]


@cached(LRUCache(128), key=lambda app: app.digest, lock=Lock())
def template_folder(app: App) -> TemplateFolder:
    paths = sorted(path for path in app.files if path.lower().startswith(_FOLDER))
    templates = tuple(path for path in paths if language_of(path) and not app.files[path].link)
    made = set(map(staged_name, templates))
    copies = (
        _copy(app, path)
        for path in paths
        if path not in templates and staged_name(path) not in made and not path.endswith(".swp")
    )
    return TemplateFolder(templates, tuple(copies))


def staged_name(path: str) -> str:
    name = path[len(_FOLDER) :]
    return name.rpartition(".")[0] if language_of(name) else name


def is_shell_script(name: str, content: bytes) -> bool:
    first_line = content[:200].removeprefix(codecs.BOM_UTF8).partition(b"\n")[0].rstrip()
    if first_line.startswith(b"#!"):
        return any(word.endswith((b"/sh", b"bash")) for word in first_line.split())
    return name.endswith((".sh", ".bash"))


def _mode(app: App, path: str) -> int:
    return app.files[path].mode | (0o700 if staged_name(path) == _MAIN_SCRIPT else 0o600)


def _copy(app: App, path: str) -> StagedFile:
    name, file = staged_name(path), app.files[path]
    if file.link:
        return StagedFile(name, file.mode, link=file.link)
    if is_shell_script(name, file.content) and b"\0" not in file.content:
        clean = file.content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
        if clean != file.content:
            return StagedFile(name, _mode(app, path), content=clean)
    return StagedFile(name, _mode(app, path), source=path)


def rendered_files(app: App, rendered: Iterable[Rendered]) -> Iterator[StagedFile]:
    for each in rendered:
        if each.text is not None:
            yield StagedFile(staged_name(each.file), _mode(app, each.file), each.text.encode())


def records(form: Form, script: str, options: Mapping[str, Any]) -> Iterator[StagedFile]:
    context = {
        each.name: MASK if each.widget == "password_field" else each.value
        for each in form.fields
        if not each.fixed
    }
    yield StagedFile(files.JOB_SCRIPT, 0o700, script.encode())
    for name, content in ((files.CONTEXT, context), (files.JOB_OPTIONS, options)):
        yield StagedFile(name, 0o600, msgspec.json.format(msgspec.json.encode(content)) + b"\n")
