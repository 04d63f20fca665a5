"""The site and the apps that the options of preview, check and diff name."""

import argparse
import dataclasses
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from slipway.app_folder import read_app
from slipway.commands.options import wrong_call
from slipway.model.app import App, language_of
from slipway.model.cluster import Cluster
from slipway.model.command import CommandError
from slipway.model.diagnostics import Refused
from slipway.model.inventory import Inventory
from slipway.model.site import Site
from slipway.render.renderer import Renderer
from slipway.runners.this_user import ThisUser
from slipway.schedulers.registry import ADAPTERS
from slipway.site_files import load_site, with_site_sub_apps
from slipway.surroundings import Surroundings
from slipway.user import User


@contextmanager
def open_surroundings(args: argparse.Namespace) -> Iterator[Surroundings]:
    try:
        site = load_site(args.clusters, args.ood_config)
    except ValueError as error:
        wrong_call(str(error))
    if not site.has_cluster_files:
        site = _with_bare_clusters(site, args.cluster)
    if args.no_sandbox:
        site = dataclasses.replace(site, sandbox=False)
    if args.cluster and args.cluster not in site.clusters:
        broken = "".join(
            f" {found.message}" for found in site.diagnostics if found.severity != "note"
        )
        wrong_call(f"no cluster {args.cluster}; there are: {', '.join(site.clusters)}.{broken}")
    user = User.current()

    @cache
    def inventory(cluster: str) -> Inventory | None:
        if not getattr(args, "live", False):
            return None
        from slipway.commands.live import live_inventory

        try:
            return live_inventory(site.clusters[cluster], user)
        except (CommandError, Refused) as error:
            print(f"slipway: no inventory of {cluster}: {error}", file=sys.stderr)
            return None

    renderer = Renderer(site)
    try:
        yield Surroundings(site, user, renderer, ThisUser(), inventory)
    finally:
        renderer.close()


def open_app(folder: str | Path, args: argparse.Namespace, site: Site) -> App:
    """Raises `Refused` for an app past a limit."""
    if not Path(folder).is_dir():
        wrong_call(f"{folder} is not a folder.")
    app = with_site_sub_apps(read_app(folder, site.limits), site)
    return dataclasses.replace(app, site_access=args.site_access)


def warm_for(app: App, surroundings: Surroundings) -> None:
    """Lets the renderers start while Python is still importing the rest of the engine."""
    for language in set(map(language_of, app.files)):
        if language and not app.site_access:
            surroundings.renderer.warm(language)


def _with_bare_clusters(site: Site, wanted: str | None) -> Site:
    """With no cluster files, an adapter's name serves as a cluster, and none is looked for."""
    names = ["slurm", *([wanted] if wanted in ADAPTERS else [])]
    clusters = {name: Cluster(name, {"job": {"adapter": name}}) for name in filter(None, names)}
    return dataclasses.replace(site, clusters=clusters)
