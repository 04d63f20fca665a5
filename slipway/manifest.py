"""manifest.yml: how an app appears in the catalog."""

from dataclasses import dataclass

from slipway.app import App
from slipway.diagnostics import Diagnostic, Refused
from slipway.limits import Limits
from slipway.render.document import NULL
from slipway.render.yaml_files import read_plain


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str
    category: str = ""
    subcategory: str = ""
    description: str = ""  # Markdown
    icon: str = ""  # a file of the app, or a name such as "fa://desktop"
    diagnostics: tuple[Diagnostic, ...] = ()  # why it could not be read


def read_manifest(app: App, limits: Limits | None = None) -> Manifest:
    """An app whose manifest is missing or broken goes by its own name."""
    limits = limits or Limits()
    root, diagnostics = NULL, tuple[Diagnostic, ...]()
    if file := app.find_manifest():
        try:
            root = read_plain(app, file, limits)
        except Refused as refusal:
            diagnostics = (refusal.diagnostic,)
    return Manifest(
        name=root.get("name").text.strip() or app.name,
        category=root.get("category").text.strip(),
        subcategory=root.get("subcategory").text.strip(),
        description=root.get("description").text.strip(),
        icon=app.find("icon.svg", "icon.png") or root.get("icon").text.strip(),
        diagnostics=diagnostics,
    )
