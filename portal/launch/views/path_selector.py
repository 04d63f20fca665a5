"""The dialog of a path selector. The runner reads each folder, as the user."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from portal.launch import plans, rate_limit
from portal.launch.chosen_app import ChosenApp
from portal.launch.posted import Posted
from portal.launch.views.app_view import app_view
from slipway.model.command import CommandError
from slipway.model.form import Field
from slipway.planning.form.patterns import matching
from slipway.runners.base import Runner

_MOST_ENTRIES = 2000


@dataclass(frozen=True)
class NamedPath:
    name: str
    path: str
    is_folder: bool = True


@dataclass(frozen=True)
class ShownFolder:
    folder: str
    entries: tuple[NamedPath, ...] = ()
    is_cut_short: bool = False
    problem: str = ""
    pattern: str = ""  # the field's `file_pattern`, where files are listed
    is_filtered: bool = False  # the pattern could be used

    @property
    def trail(self) -> list[NamedPath]:
        folder = PurePosixPath(self.folder)
        return [
            NamedPath(each.name or "/", str(each)) for each in (*reversed(folder.parents), folder)
        ]


@require_POST
@app_view
def paths(request: HttpRequest, chosen: ChosenApp) -> HttpResponse:
    rate_limit.count(chosen.user, "previews")
    session_id = Posted.read(request, chosen).session_id
    plan = plans.latest_plan(chosen.user, session_id) or chosen.plan({}, session_id)
    field = plan.form.by_name.get(request.POST.get("field", "")) if plan.form else None
    if not field or field.widget != "path_selector":
        raise Http404
    runner = chosen.surroundings.runner
    if folder := request.POST.get("folder"):
        listing = _list_folder(runner, field, folder)
    else:
        listing = _first_listing(runner, field, request.POST.get("value", ""))
    context = {"field": field, "listing": listing, "favorites": _favorites(runner, field)}
    return render(request, "form/paths.html", context)


def _list_folder(runner: Runner, field: Field, folder: str) -> ShownFolder:
    folder = _absolute(runner, folder)
    try:
        found = runner.list(folder, _MOST_ENTRIES)
    except CommandError as error:
        return ShownFolder(folder, problem=str(error))
    show_files = _is_on(field, "show_files", default=True)
    show_hidden = _is_on(field, "show_hidden", default=False)
    entries = tuple(
        NamedPath(each.name, posixpath.join(folder, each.name), each.kind == "folder")
        for each in found
        if (show_files or each.kind == "folder") and (show_hidden or not each.name.startswith("."))
    )
    listing = ShownFolder(folder, entries, len(found) >= _MOST_ENTRIES)
    pattern = str(field.attributes.get("file_pattern") or "")
    return _filtered(listing, pattern) if pattern and show_files else listing


def _filtered(listing: ShownFolder, pattern: str) -> ShownFolder:
    """As in OOD, a pattern may match anywhere in a name, and spares folders and hidden files."""
    names = {x.name for x in listing.entries if not (x.is_folder or x.name.startswith("."))}
    if (wanted := matching(pattern, names)) is None:
        return replace(listing, pattern=pattern)
    kept = tuple(x for x in listing.entries if x.name in wanted or x.name not in names)
    return replace(listing, entries=kept, pattern=pattern, is_filtered=True)


def _first_listing(runner: Runner, field: Field, value: str) -> ShownFolder:
    """Where the field's value is, if that can be read; else the field's `directory`."""
    for folder in (value, posixpath.dirname(value)):
        if folder and not (listing := _list_folder(runner, field, folder)).problem:
            return listing
    return _list_folder(runner, field, str(field.attributes.get("directory") or "~"))


def _favorites(runner: Runner, field: Field) -> list[NamedPath]:
    given = field.attributes.get("favorites")
    if given is False:
        return []
    places = [NamedPath("Home", runner.user.home)]
    for each in given if isinstance(given, list | tuple) else ():
        entry = each if isinstance(each, Mapping) else {"path": each}
        path = _absolute(runner, str(entry.get("path") or "~"))
        places.append(NamedPath(str(entry.get("title") or path), path))
    return places


def _absolute(runner: Runner, path: str) -> str:
    """A relative path starts from the user's home, as does `~`."""
    path = "" if path == "~" else path.removeprefix("~/").replace("\0", "")
    return posixpath.normpath(posixpath.join(runner.user.home, path))


def _is_on(field: Field, option: str, *, default: bool) -> bool:
    return str(field.attributes.get(option, default)).lower() == "true"
