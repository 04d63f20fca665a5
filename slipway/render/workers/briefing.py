"""What a worker is told, once, about the user, the app and the site that it serves."""

import grp
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from slipway.model.app import App, Language, decode
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.site import Site
from slipway.render.workers.protocol import Setup
from slipway.render.workers.sandbox import read_only_paths
from slipway.user import User


def briefing(site: Site, user: User, app: App, language: Language) -> Setup:
    account = {"USER": user.name, "LOGNAME": user.name, "HOME": user.home, "SHELL": user.shell}
    initializers = site.initializers if language == "erb" else ()
    clusters = {name: each.config for name, each in site.clusters.items() if each.admits(user)}
    return Setup(
        app=app.name,
        root=app.root,
        user=asdict(user),
        group_ids=_group_ids(user),
        read_only_paths=read_only_paths(site),
        clusters=_with_text_keys(clusters),
        settings=_with_text_keys(site.settings),
        environment=account | dict(site.environment),
        initializers={path: _initializer(path) for path in initializers},
        site_access=app.site_access,
    )


def _with_text_keys(value: Any) -> Any:
    """JSON has no other keys, and YAML reads one such as `on` as a bool."""
    if isinstance(value, Mapping):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    return [_with_text_keys(item) for item in value] if isinstance(value, list) else value


def _group_ids(user: User) -> dict[str, int]:
    ids = dict.fromkeys(user.groups[:1], user.gid)
    for position, name in enumerate(user.groups[1:], 1):
        try:
            ids[name] = grp.getgrnam(name).gr_gid
        except KeyError:  # known only on the cluster; any id that no other group has will do
            ids[name] = -position
    return ids


def _initializer(path: str) -> str:
    try:
        return decode(Path(path).read_bytes(), path)
    except OSError as error:
        message = f"The site's initializer {path} cannot be read: {error.strerror}."
        fix = "Ask an admin to mend it, or to take it out of SLIPWAY_INITIALIZERS."
        raise Refused(Diagnostic("initializer-failed", "error", message, fix)) from None
