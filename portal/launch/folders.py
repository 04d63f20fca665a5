"""What a path selector shows of one folder. The runner reads it, as the user."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from slipway.model.command import CommandError
from slipway.model.form import Field
from slipway.runners.base import Runner

_MOST_ENTRIES = 2000


@dataclass(frozen=True)
class Place:
    name: str
    path: str
    is_folder: bool = True


@dataclass(frozen=True)
class Listing:
    folder: str
    entries: tuple[Place, ...] = ()
    is_cut_short: bool = False
    problem: str = ""

    @property
    def trail(self) -> list[Place]:
        folder = PurePosixPath(self.folder)
        return [Place(each.name or "/", str(each)) for each in (*reversed(folder.parents), folder)]


def list_folder(runner: Runner, field: Field, folder: str) -> Listing:
    folder = _absolute(runner, folder)
    try:
        found = runner.list(folder, _MOST_ENTRIES)
    except CommandError as error:
        return Listing(folder, problem=str(error))
    show_files = _is_on(field, "show_files", default=True)
    show_hidden = _is_on(field, "show_hidden", default=False)
    entries = tuple(
        Place(each.name, posixpath.join(folder, each.name), each.kind == "folder")
        for each in found
        if (show_files or each.kind == "folder") and (show_hidden or not each.name.startswith("."))
    )
    return Listing(folder, entries, len(found) >= _MOST_ENTRIES)


def first_listing(runner: Runner, field: Field, value: str) -> Listing:
    """Where the field's value is, if that can be read; else the field's `directory`."""
    for folder in (value, posixpath.dirname(value)):
        if folder and not (listing := list_folder(runner, field, folder)).problem:
            return listing
    return list_folder(runner, field, str(field.attributes.get("directory") or "~"))


def favorites(runner: Runner, field: Field) -> list[Place]:
    given = field.attributes.get("favorites")
    if given is False:
        return []
    places = [Place("Home", runner.user.home)]
    for each in given if isinstance(given, list | tuple) else ():
        entry = each if isinstance(each, Mapping) else {"path": each}
        path = _absolute(runner, str(entry.get("path") or "~"))
        places.append(Place(str(entry.get("title") or path), path))
    return places


def _absolute(runner: Runner, path: str) -> str:
    """A relative path starts from the user's home, as does `~`."""
    path = "" if path == "~" else path.removeprefix("~/").replace("\0", "")
    return posixpath.normpath(posixpath.join(runner.user.home, path))


def _is_on(field: Field, option: str, *, default: bool) -> bool:
    return str(field.attributes.get(option, default)).lower() == "true"
