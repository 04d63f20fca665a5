"""Torque's nodes, from the listing of pbsnodes."""

import re

from slipway.schedulers.arguments.options import lenient, whole_number
from slipway.schedulers.matching.nodes import ComputeNode
from slipway.schedulers.pbs.inventory import Entry
from slipway.schedulers.pbs.states import count_ranges
from slipway.schedulers.pbs.values import read_size

_PLACES = re.compile(r"([\d,-]+)/[^,]+,?\s*")  # of each job in "0-3,8/12.head,4/13.head"


def read_node(name: str, node: Entry) -> ComputeNode:
    cores, gpus = (lenient(whole_number, node.get(each)) or 0 for each in ("np", "gpus"))
    memory = re.search(r"\bphysmem=(\w+)", node.get("status", ""))
    state = node.get("state", "")
    used = sum(map(count_ranges, _PLACES.findall(node.get("jobs", ""))))
    return ComputeNode(
        name,
        cores,
        (memory and lenient(read_size, memory[1])) or 0,
        gpus={"": gpus} if gpus else {},
        features=tuple(filter(None, node.get("properties", "").split(","))),
        up=not re.search("down|offline|unknown", state),
        used_cores=cores if re.search("exclusive|busy|reserve", state) else used,
        used_gpus=len(re.findall("gpu_state=(?:Exclusive|Shared)", node.get("gpu_status", ""))),
    )
