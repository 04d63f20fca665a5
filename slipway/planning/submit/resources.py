"""`script.resources`: hardware, asked for once and in no scheduler's language."""

import math
import re

from slipway.model.diagnostics import Diagnostic, found_at
from slipway.model.job import Resources
from slipway.render.yaml.document import Node
from slipway.render.yaml.rules import ignored_key

RESOURCE_KEYS = ("nodes", "cores", "memory", "gpus", "gpu_type", "features")
_CURES = {
    **dict.fromkeys(("cores_per_node", "cpus", "ncpus", "ppn"), "Write: cores"),
    "mem": "Write: memory",
    "gpus_per_node": "Write: gpus",
    "constraint": "Write: features",
}
_SIZE = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,6})?)? ?([mgt])i?b?", re.IGNORECASE)
_MEGABYTES = {"m": 1, "g": 1024, "t": 1024 * 1024}
# Anything else could end the value inside a scheduler's request, and start another.
_NAME = re.compile(r"\w[\w.+ -]*(=\w[\w.+ -]*)?")


def read_resources(
    node: Node, refusals: list[Diagnostic], findings: list[Diagnostic]
) -> Resources | None:
    """A blank or 0 asks for nothing."""

    def refuse(said: Node, message: str, fix: str) -> None:
        field = next(iter(said.origin.fields), None)
        refusals.append(found_at(said.origin, "resources", "error", message, fix, field=field))

    def count(key: str) -> int | None:
        text = node.get(key).text.strip()
        if text and not re.fullmatch(r"[0-9]{1,9}(\.0)?", text):
            refuse(node.get(key), f"{key} must be a whole number, not {text}.", "Give digits only.")
            return None
        return int(float(text or 0)) or None

    def memory(said: Node) -> int | None:
        if size := _SIZE.fullmatch(text := said.text.strip()):
            return math.ceil(float(size[1] or 0) * _MEGABYTES[size[2].lower()]) or None
        if text not in ("", "0"):
            refuse(
                said, f"memory needs a number and a unit, not {text}.", "Write it as 8G or 500M."
            )
        return None

    def names(said: Node) -> list[str]:
        found = [name.strip() for item in said.items for name in item.text.split(",")]
        for name in filter(None, found):
            if not _NAME.fullmatch(name):
                fix = "Give plain names. An expression of the scheduler's own goes under `native`."
                refuse(said, f"{name} is no name of a feature or a GPU type.", fix)
                return []
        return list(filter(None, found))

    if not isinstance(node.value, dict):
        refuse(node, "resources must be a mapping.", f"Use the keys {', '.join(RESOURCE_KEYS)}.")
        return None
    findings += ignored_key.find(node, RESOURCE_KEYS, "`resources`", _CURES)
    gpus = count("gpus")
    return Resources(
        nodes=count("nodes"),
        cores=count("cores"),
        memory_mb=memory(node.get("memory")),
        gpus=gpus,
        gpu_type=next(iter(names(node.get("gpu_type"))), None) if gpus else None,
        features=tuple(names(node.get("features"))),
    )
