"""Finding and reading the apps in a folder."""

import os
import stat
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from apps_catalog.access.names import is_form, link_leaves, slug_for
from apps_catalog.access.refusals import refusal
from apps_catalog.transfer.sources import contents
from apps_catalog.transfer.sources.permissions import groups_of
from slipway.app_folder import read_app
from slipway.model.app import App, is_litter
from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits

_PASSENGER_STARTS = ("config.ru", "passenger_wsgi.py", "app.js")


@dataclass(frozen=True)
class SourceApp:
    app: App
    layout: dict[str, Any] = field(default_factory=dict)  # see AppVersion.layout
    groups: tuple[str, ...] | None = None  # who could read its folder; None for everyone
    folder: str = "."  # inside the source
    origin: str = ""  # see apps_catalog.transfer.origins


@dataclass(frozen=True)
class Source:
    apps: tuple[SourceApp, ...]
    skipped: tuple[str, ...] = ()  # folders with a manifest and no form: other kinds of OOD app
    notes: tuple[str, ...] = ()

    def with_origin(self, origin: str) -> "Source":
        return replace(self, apps=tuple(replace(each, origin=origin) for each in self.apps))

    def check_names(self) -> None:
        """Refuses two apps with one slug, since the second would replace the first."""
        taken: dict[str, str] = {}
        for name in [each.app.name for each in self.apps] if len(self.apps) > 1 else ():
            if (slug := slug_for(name)) in taken:
                message = f"The folders {taken[slug]!r} and {name!r} would both be {slug}."
                raise refusal(message, "Rename one of them.")
            taken[slug] = name


def read_local(path: Path, limits: Limits) -> Source:
    """Links may point anywhere in the git checkout that holds the folder."""
    root = path.resolve()
    boundary = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    given = Path(os.path.normpath(path.absolute()))
    source = read(root, given.name, boundary, limits)
    apps = [
        replace(each, groups=groups_of(root / each.folder, root), origin=str(given / each.folder))
        for each in source.apps
    ]
    return replace(source, apps=tuple(apps))


def read(root: Path, name: str, boundary: Path, limits: Limits) -> Source:
    """No link may point outside `boundary`."""
    paths = []
    passenger_apps = _passenger_apps(root)
    for entry in _walk(root, passenger_apps):
        paths.append(path := entry.relative_to(root).as_posix())
        contents.check_count(len(paths), limits)
        if entry.is_symlink():
            _check_link(entry, path, boundary)
            if entry.is_dir():  # it may stand for a whole app
                paths += [f"{path}/{inner.name}" for inner in entry.iterdir()]
    folders = contents.app_folders(paths)
    if not folders:
        raise refusal(f"{name} holds no app.", "An app is a folder with form.yml or form.yml.erb.")
    apps, size, count = [], 0, 0
    for folder, called in _names(folders, name).items():
        app = _read_app(root / folder, called, boundary, limits)
        size += sum(len(file.content) for file in app.files.values())
        count += len(app.files)  # links can make it more than the walk has seen
        contents.check_count(count, limits)
        if size > limits.source_bytes:
            raise Refused(limits.exceeded("source_bytes", "The size of the source"))
        apps.append(SourceApp(app, _layout(root / folder), folder=str(folder)))
    manifests = [each for each in map(PurePosixPath, paths) if each.name == "manifest.yml"]
    taken = set(folders)
    skipped = [str(each.parent) for each in manifests if taken.isdisjoint(each.parents)]
    return Source(tuple(apps), (*(each.name for each in passenger_apps), *skipped))


def _read_app(folder: Path, name: str, boundary: Path, limits: Limits) -> App:
    try:
        return replace(read_app(folder, limits, boundary), name=name, root=str(folder))
    except Refused as refused:
        found = refused.diagnostic
        raise Refused(replace(found, message=f"{name}: {found.message}")) from None


def _passenger_apps(root: Path) -> list[Path]:
    """OOD keeps its own web apps beside the interactive ones, and their tests hold forms."""
    if _has_form(root):
        return []
    return [
        folder
        for folder in sorted(root.glob("*"))
        if not folder.is_symlink()
        and os.access(folder / "manifest.yml", os.R_OK)
        and any((folder / name).exists() for name in _PASSENGER_STARTS)
        and not _has_form(folder)
    ]


def _has_form(folder: Path) -> bool:
    return any(is_form(entry.name) for entry in folder.glob("*"))


def _walk(root: Path, left_out: Collection[Path] = ()) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        wanted = (name for name in folders if Path(folder, name) not in left_out)
        folders[:] = sorted(name for name in wanted if not is_litter(name))
        files = [name for name in files if not is_litter(name)]
        yield from (Path(folder, name) for name in [*folders, *sorted(files)])


def _check_link(link: Path, path: str, boundary: Path) -> None:
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(boundary) or ".git" in target.relative_to(boundary).parts:
        raise refusal(
            f"The link {path} points to {link.readlink()}, outside the source.",
            "Put a copy in its place, or import a folder that holds both.",
        )


def _names(folders: list[PurePosixPath], root_name: str) -> dict[PurePosixPath, str]:
    """Each folder's own name, or its whole path where two share one."""
    own = [folder.name or root_name for folder in folders]
    counts = Counter(own)
    return {
        folder: name if counts[name] == 1 else "-".join(folder.parts)
        for folder, name in zip(folders, own, strict=True)
    }


def _layout(folder: Path) -> dict[str, Any]:
    folders, links = {}, {}
    for entry in _walk(folder):
        path = entry.relative_to(folder).as_posix()
        if not entry.is_symlink():
            if entry.is_dir():
                folders[path] = stat.S_IMODE(entry.stat().st_mode)
        elif not link_leaves(path, target := str(entry.readlink())):
            links[path] = target
    return {"folders": folders, "links": links}
