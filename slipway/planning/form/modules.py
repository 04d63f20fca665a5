"""The versions of a software module, from the lists that Lmod's `spider -o spider-json` writes."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any


def module_versions(folder: str, cluster: str, module: str) -> list[str]:
    """Newest first. A list that is missing or broken has no versions."""
    path = Path(folder) / f"{cluster}.json"
    try:
        builds = _read(path, path.stat().st_mtime_ns).get(module, {}).values()
        versions = {str(each["Version"]) for each in builds if not each.get("hidden")}
    except (OSError, ValueError, LookupError, AttributeError):
        return []
    return sorted(versions, key=_numbers, reverse=True)


def _numbers(version: str) -> tuple[list[int], str]:
    return [int(digits) for digits in re.findall(r"[0-9]{1,18}", version)], version


@lru_cache(maxsize=16)
def _read(path: Path, modified: int) -> Any:
    return json.loads(path.read_bytes())
