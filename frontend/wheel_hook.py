"""Puts the page templates and the built static files inside the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PagesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        if not (Path(self.root) / "static" / "vendor").is_dir():
            if not shutil.which("npm"):
                raise SystemExit(
                    "Building Slipway from source needs npm for its styles and scripts. "
                    "Install Node.js, or install a built wheel."
                )
            subprocess.run(["npm", "ci"], cwd=self.root, check=True)
            subprocess.run(["npm", "run", "build"], cwd=self.root, check=True)
        build_data["force_include"] |= {"templates": "portal/templates", "static": "portal/static"}
