"""Manifests name Font Awesome icons. The nearest of Bootstrap's stands in for each."""

_DEFAULT = "app-indicator"
_NEAREST = {
    "display": "desktop tv computer display",
    "laptop": "laptop laptop-code",
    "terminal": "terminal",
    "code-slash": "code file-code python r-project java js",
    "gpu-card": "gpu gpu-card",
    "cpu": "microchip cpu",
    "memory": "memory",
    "hdd-stack": "server hdd",
    "database": "database",
    "gear": "cog cogs gear gears",
    "tools": "wrench tools toolbox screwdriver-wrench hammer",
    "graph-up": "chart-line line-chart chart-area area-chart wave-square",
    "bar-chart": "chart-bar bar-chart chart-column chart-simple poll",
    "pie-chart": "chart-pie pie-chart",
    "calculator": "calculator square-root-alt square-root-variable superscript",
    "flask": "flask vial vials microscope",
    "virus": "dna virus bacteria bacterium",
    "hexagon": "atom react",
    "journal-code": "book book-open jupyter",
    "file-earmark-text": "file file-alt file-text file-lines",
    "folder": "folder folder-open",
    "table": "table th",
    "box": "cube box docker",
    "boxes": "cubes boxes",
    "diagram-3": "project-diagram diagram-project sitemap network-wired",
    "globe-americas": "globe globe-americas earth-americas",
    "map": "map map-marked map-marked-alt map-marker",
    "image": "image images photo picture-o",
    "camera-video": "video film camera",
    "eye": "eye",
    "robot": "robot brain",
    "chat-dots": "comment comments comment-dots message",
    "cloud": "cloud",
    "rocket-takeoff": "rocket space-shuttle",
    "lightning-charge": "bolt flash",
    "fire": "fire",
    "stars": "star magic",
    "search": "search magnifying-glass",
    "pencil-square": "edit pen pencil pencil-alt",
    "bug": "bug",
    "check2-circle": "check check-circle circle-check",
    "speedometer2": "tachometer tachometer-alt gauge dashboard",
    "mortarboard": "graduation-cap university",
    "people": "user users",
    "windows": "windows",
    "tux": "linux",
}
_BY_NAME = {name: icon for icon, names in _NEAREST.items() for name in names.split()}


def nearest_icon(address: str) -> str:
    """`fa://desktop`, also with `fas`, `far` or `fab`, gives `display`."""
    return _BY_NAME.get(address.rpartition("://")[2].strip().lower().removeprefix("fa-"), _DEFAULT)
