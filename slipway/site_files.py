"""Reading a site: its SLIPWAY_* settings, its cluster files and its OOD configuration."""

import dataclasses
import grp
import os
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from dotenv import dotenv_values

from slipway.app_folder import read_files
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
from slipway.user import User

PathName = str | os.PathLike[str]

# The keys that Slipway reads. Any other draws a note.
_SETTINGS = {"global_bc_form_items", "module_file_dir", "auto_groups_filter", "bc_dynamic_js"}
_CLUSTER_SECTIONS = {"metadata", "login", "job", "acls", "batch_connect", "custom", "slipway"}
_JOB_KEYS = {
    *("adapter", "host", "cluster", "bin", "conf", "bin_overrides", "acls", "copy_environment"),
    *("submit_host", "strict_host_checking", "exec", "sge_root", "lib", "records"),
    *("bindir", "libdir", "envdir", "serverdir"),
    *("default_universe", "default_docker_image", "user_group_map", "additional_attributes"),
}


def load_site(clusters: PathName | None = None, ood_config: PathName | None = None) -> Site:
    """A file that cannot be read becomes one of the site's diagnostics, and hides no other.

    Raises ValueError for a setting that makes no sense, such as a folder that does not exist.
    """
    ood = _folder(ood_config or os.environ.get("SLIPWAY_OOD_CONFIG"))
    cluster_folder = _folder(clusters or os.environ.get("SLIPWAY_CLUSTERS"))
    initializers = paths_in("SLIPWAY_INITIALIZERS")
    if ood:
        cluster_folder = cluster_folder or ood / "clusters.d"
        initializers.append(ood / "apps/dashboard/initializers")
    site = dataclasses.replace(
        Site.from_environment(),
        initializers=tuple(str(file) for path in initializers for file in _ruby_files(path)),
        environment=_template_environment(ood),
        ood_config=str(ood) if ood else None,
    )
    found: list[Diagnostic] = []
    settings = Node({})
    for _, root in _documents(ood / "ondemand.d" if ood else None, site, found):
        settings = settings.merged(root)
        found += _ignored(root, _SETTINGS, "")
    described = dict(_clusters(cluster_folder, site, found))
    has_cluster_files = bool(_yaml_files(cluster_folder))
    return dataclasses.replace(
        site,
        clusters=described if has_cluster_files else _clusters_of_this_machine(),
        has_cluster_files=has_cluster_files,
        settings=settings.plain(),
        diagnostics=tuple(found),
    )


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


def _template_environment(ood: Path | None) -> dict[str, str]:
    if not ood or not (file := ood / "apps/dashboard/env").is_file():
        return {}
    values = dotenv_values(file, encoding="utf-8-sig")
    return {name: value for name, value in values.items() if value is not None}


def _clusters_of_this_machine() -> dict[str, Cluster]:
    titles = {"slurm": "Slurm"} if shutil.which("sbatch") else {}
    return {
        name: Cluster(name, {"metadata": {"title": title}, "job": {"adapter": name}})
        for name, title in (titles | {"local": "This machine"}).items()
    }


def _clusters(
    folder: Path | None, site: Site, found: list[Diagnostic]
) -> Iterator[tuple[str, Cluster]]:
    for path, root in _documents(folder, site, found):
        if not root.get("v2").entries:
            message = f"{path.name} has nothing under `v2`, so it describes no cluster."
            found.append(found_at(root.origin, "cluster-file", "warning", message))
            continue
        found += _ignored_cluster_keys(root.get("v2"))
        name = path.name[: path.name.lower().rindex(".y")]
        yield name, Cluster(name, root.get("v2").plain(), _readers(path))


def _readers(path: Path) -> Readers | None:
    status = path.stat()
    if status.st_mode & stat.S_IROTH:
        return None
    try:
        group = grp.getgrgid(status.st_gid).gr_name
    except KeyError:
        group = str(status.st_gid)
    return Readers(status.st_uid, group if status.st_mode & stat.S_IRGRP else None)


def _yaml_files(folder: Path | None) -> list[Path]:
    endings = (".yml", ".yaml", ".yml.erb", ".yaml.erb")
    paths = folder.glob("[!.]*") if folder else ()
    return sorted(path for path in paths if path.name.lower().endswith(endings))


def _documents(
    folder: Path | None, site: Site, found: list[Diagnostic]
) -> Iterator[tuple[Path, Node]]:
    for path in _yaml_files(folder):
        try:
            read = _read(path, site)
            if read.text is None:
                raise Refused(read.diagnostics[0])
            source = SourceMap(str(path), read.text, read.pieces)
            yield path, read_document(source, site.limits)[0].root
        except OSError as error:
            message = f"{path.name} cannot be read: {error.strerror}."
            found.append(Diagnostic("unreadable", "warning", message, file=str(path)))
        except Refused as refusal:
            found.append(dataclasses.replace(refusal.diagnostic, file=str(path)))


def _read(path: Path, site: Site) -> Rendered:
    holder = App("site-configuration", {path.name: AppFile(path.read_bytes())})
    if not language_of(path.name):
        return plain_file(holder, path.name, site.limits)
    with closing(Renderer(site)) as renderer:
        user = User.current()
        return renderer.render(holder, [(path.name, "form")], Scope(), user, ThisUser())[0]


def _ignored_cluster_keys(cluster: Node) -> Iterator[Diagnostic]:
    yield from _ignored(cluster, _CLUSTER_SECTIONS, "v2.")
    yield from _ignored(cluster.get("job"), _JOB_KEYS, "v2.job.")
    yield from _ignored(cluster.get("batch_connect"), {"basic", "vnc"}, "v2.batch_connect.")


def _ignored(mapping: Node, known: Collection[str], prefix: str) -> Iterator[Diagnostic]:
    for key, node in mapping.entries.items():
        if key not in known:
            message = f"Slipway does not use {prefix}{key}."
            yield found_at((node.key or node).origin, "ignored-setting", "note", message)
