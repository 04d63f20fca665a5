"""Reading a site: its SLIPWAY_* settings, its cluster files and its OOD configuration."""

import dataclasses
import grp
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import yaml
from dotenv import dotenv_values

from slipway.app_folder import read_files
from slipway.cluster_keys import review_keys
from slipway.model.app import SUB_APP_FOLDER, App, AppFile, language_of
from slipway.model.cluster import Cluster, Readers
from slipway.model.diagnostics import Diagnostic, Refused, found_at
from slipway.model.site import Site, paths_in
from slipway.render.rendered import Rendered, Scope
from slipway.render.renderer import Renderer
from slipway.render.yaml.document import Node
from slipway.render.yaml.source_map import SourceMap
from slipway.render.yaml.yaml_files import plain_file, read_document
from slipway.runners.this_user import ThisUser
from slipway.schedulers.session_rules import idle_rules, more_time
from slipway.user import User

PathName = str | os.PathLike[str]

# The keys that Slipway reads. Any other draws a note.
_SETTINGS = {"global_bc_form_items", "module_file_dir", "auto_groups_filter", "bc_dynamic_js"}


@dataclasses.dataclass(frozen=True)
class ClusterFile:
    cluster: Cluster | None  # None for a broken file, whose one diagnostic says why
    diagnostics: tuple[Diagnostic, ...]
    text: str = ""  # its YAML, after any template has run


def load_site(clusters: PathName | None = None, ood_config: PathName | None = None) -> Site:
    """A file that cannot be read becomes one of the site's diagnostics, and hides no other.

    Raises ValueError for a setting that makes no sense, such as a folder that does not exist.
    """
    site = load_settings(ood_config)
    folder = cluster_folder(site, clusters)
    paths = _yaml_files(folder.resolve() if folder else None)
    files = [read_cluster_file(path, site) for path in paths]
    described = {each.cluster.id: each.cluster for each in files if each.cluster}
    return dataclasses.replace(
        site,
        clusters=described if files else clusters_of_this_machine(),
        has_cluster_files=bool(files),
        diagnostics=(*site.diagnostics, *(found for each in files for found in each.diagnostics)),
    )


def load_settings(ood_config: PathName | None = None) -> Site:
    """The site without its clusters."""
    ood = _folder(ood_config or os.environ.get("SLIPWAY_OOD_CONFIG"))
    initializers = paths_in("SLIPWAY_INITIALIZERS")
    if ood:
        initializers.append(ood / "apps/dashboard/initializers")
    site = dataclasses.replace(
        Site.from_environment(),
        initializers=tuple(str(file) for path in initializers for file in _ruby_files(path)),
        environment=_template_environment(ood),
        ood_config=str(ood) if ood else None,
    )
    found: list[Diagnostic] = []
    settings = Node({})
    for path in _yaml_files(ood / "ondemand.d" if ood else None):
        try:
            root = _root(path, _read(path, site), site)
        except (OSError, Refused) as error:
            found.append(_unusable(path, error))
        else:
            settings = settings.merged(root)
            found += _ignored_settings(root)
    locales = []
    for path in _locale_files(ood, site):
        try:
            read = _read(path, site)
            _root(path, read, site)  # Ruby would fail on it in the middle of any template
        except (OSError, Refused) as error:
            found.append(_unusable(path, error))
        else:
            locales.append(read.text or "")
    return dataclasses.replace(
        site, settings=settings.plain(), locales=tuple(locales), diagnostics=tuple(found)
    )


def cluster_folder(site: Site, given: PathName | None = None) -> Path | None:
    """Its links are not resolved, since a deployment may point one at a new folder."""
    if (name := given or os.environ.get("SLIPWAY_CLUSTERS")) and _folder(name):
        return Path(name).absolute()
    return Path(site.ood_config, "clusters.d") if site.ood_config else None


def read_cluster_file(path: Path, site: Site) -> ClusterFile:
    try:
        read = _read(path, site)
        return _cluster_file(path, read, readers_of(path), site)
    except (OSError, Refused) as error:
        return ClusterFile(None, (_unusable(path, error),))


def cluster_from_text(path: Path, text: str, readers: Readers | None, site: Site) -> Cluster | None:
    """The cluster that a `ClusterFile` with this text had."""
    try:
        return _cluster_file(path, Rendered(path.name, text), readers, site).cluster
    except Refused:
        return None


def cluster_id(path: Path) -> str:
    return path.name[: path.name.lower().rindex(".y")]


def with_site_sub_apps(app: App, site: Site) -> App:
    """The app, with the site's `apps/NAME/` in place of its `local/` if the site has one."""
    if not site.ood_config:
        return app
    apps = Path(site.ood_config) / "apps"
    if not (apps / app.name).is_dir():
        return app
    theirs = read_files((apps / app.name).resolve(), site.limits, apps.parent)
    prefix = f"{SUB_APP_FOLDER}/"
    files = {path: file for path, file in app.files.items() if not path.startswith(prefix)}
    files |= {prefix + path: file for path, file in theirs.items()}
    return dataclasses.replace(app, files=files)


def _folder(name: PathName | None) -> Path | None:
    if name and not Path(name).is_dir():
        raise ValueError(f"{name} is not a folder.")
    return Path(name).resolve() if name else None


def _ruby_files(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(path.glob("*.rb"))


def _locale_files(ood: Path | None, site: Site) -> list[Path]:
    if not ood:
        return []
    return sorted(Path(site.environment.get("OOD_LOCALES_ROOT") or ood / "locales").glob("*.yml"))


def _template_environment(ood: Path | None) -> dict[str, str]:
    if not ood:
        return {}
    values = dict(_staged_variables(ood / "nginx_stage.yml"))
    if (file := ood / "apps/dashboard/env").is_file():
        values |= dotenv_values(file, encoding="utf-8-sig")
    return {name: value for name, value in values.items() if value is not None}


def _staged_variables(path: Path) -> Iterator[tuple[str, str | None]]:
    """OOD's own settings under `pun_custom_env`. Nothing else in that file concerns Slipway."""
    try:
        variables = yaml.load(path.read_bytes(), yaml.BaseLoader)["pun_custom_env"].items()
    except (OSError, yaml.YAMLError, LookupError, TypeError, AttributeError):
        return
    yield from ((name, str(value)) for name, value in variables if name.startswith("OOD_"))


def clusters_of_this_machine() -> dict[str, Cluster]:
    titles = {"slurm": "Slurm"} if shutil.which("sbatch") else {}
    return {
        name: Cluster(name, {"metadata": {"title": title}, "job": {"adapter": name}})
        for name, title in (titles | {"local": "This machine"}).items()
    }


def _cluster_file(path: Path, read: Rendered, readers: Readers | None, site: Site) -> ClusterFile:
    root = _root(path, read, site)
    if not (said := root.get("v2")).entries:
        message = f"{path.name} has nothing under `v2`, so it describes no cluster."
        if moved := next(review_keys(root, Cluster(cluster_id(path))), None):
            message = f"{message} {moved.message}"
            raise Refused(dataclasses.replace(moved, rule="cluster-file", message=message))
        raise Refused(found_at(root.origin, "cluster-file", "warning", message))
    for acls in (said.get("acls"), said.get("job").get("acls")):
        if acls.value and not isinstance(acls.value, list):
            message, fix = "`acls` must be a list.", "Start each of its rules with a dash."
            raise Refused(found_at(acls.origin, "cluster-file", "warning", message, fix))
    cluster = Cluster(cluster_id(path), said.plain(), readers)
    for key, read_rule in (("idle", idle_rules), ("more_time", more_time)):
        try:
            read_rule(cluster)
        except ValueError as error:
            origin = said.get("slipway").get(key).origin
            raise Refused(found_at(origin, "cluster-file", "warning", str(error))) from None
    return ClusterFile(cluster, tuple(review_keys(root, cluster)), read.text or "")


def readers_of(path: Path) -> Readers | None:
    status = path.stat()
    if status.st_mode & stat.S_IROTH:
        return None
    try:
        group = grp.getgrgid(status.st_gid).gr_name
    except KeyError:
        group = str(status.st_gid)
    return Readers(status.st_uid, group if status.st_mode & stat.S_IRGRP else None)


def is_yaml_file(name: str) -> bool:
    endings = (".yml", ".yaml", ".yml.erb", ".yaml.erb")
    return name.lower().endswith(endings) and not name.startswith(".")


def _yaml_files(folder: Path | None) -> list[Path]:
    return sorted(path for path in (folder.glob("*") if folder else ()) if is_yaml_file(path.name))


def _root(path: Path, read: Rendered, site: Site) -> Node:
    if read.text is None:
        raise Refused(read.diagnostics[0])
    return read_document(SourceMap(str(path), read.text, read.pieces), site.limits)[0].root


def _unusable(path: Path, error: OSError | Refused) -> Diagnostic:
    if isinstance(error, Refused):
        return dataclasses.replace(error.diagnostic, file=str(path))
    message = f"{path.name} cannot be read: {error.strerror}."
    return Diagnostic("unreadable", "warning", message, file=str(path))


def _read(path: Path, site: Site) -> Rendered:
    holder = App("site-configuration", {path.name: AppFile(path.read_bytes())})
    if not language_of(path.name):
        return plain_file(holder, path.name, site.limits)
    with closing(Renderer(site)) as renderer:
        user = User.current()
        return renderer.render(holder, [(path.name, "form")], Scope(), user, ThisUser())[0]


def _ignored_settings(root: Node) -> Iterator[Diagnostic]:
    for key, node in root.entries.items():
        if key not in _SETTINGS:
            message = f"Slipway does not use {key}."
            yield found_at((node.key or node).origin, "ignored-setting", "note", message)
