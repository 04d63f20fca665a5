"""The apps that come with Slipway."""

from pathlib import Path

from apps_catalog.models import App
from apps_catalog.transfer import origins
from apps_catalog.transfer.imports import import_app
from slipway.app_folder import read_app
from slipway.model import app as engine
from slipway.model.limits import Limits

FOLDER = Path(__file__).parent / "starter_apps"
_MESSAGE = "Comes with Slipway"


def starter_apps() -> dict[str, engine.App]:
    folders = sorted(manifest.parent for manifest in FOLDER.glob("*/manifest.yml"))
    return {folder.name: read_app(folder, Limits(), FOLDER) for folder in folders}


def add_missing() -> list[App]:
    """An app of the same name stays as it is, even a retired one."""
    known = set(App.objects.values_list("slug", flat=True))
    return [_publish(app) for name, app in starter_apps().items() if name not in known]


def update_untouched() -> list[App]:
    """Gives this release's files to each starter app that is still as an earlier one left it."""
    shipped = starter_apps()
    apps = App.objects.filter(
        slug__in=shipped,
        source=origins.STARTER,
        retired=False,
        # Publishing or restoring a version gives it a publisher. A grant holds for one version.
        current__message=_MESSAGE,
        current__publisher=None,
        current__site_access=False,
    )
    digests = dict(apps.values_list("slug", "current__digest"))
    return [_publish(shipped[slug]) for slug in digests if digests[slug] != shipped[slug].digest]


def _publish(app: engine.App) -> App:
    return import_app(app, None, _MESSAGE, origins.STARTER).app
