"""LSF's queues and hosts, from the tables of its programs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from slipway.model.inventory import Inventory, Queue
from slipway.schedulers.arguments.amounts import read_megabytes
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes

_TAKES_JOBS = ("ok", "closed_Full", "closed_Busy", "closed_Excl")  # now, or once others end


@dataclass(frozen=True, slots=True)
class Listings:
    queues: str  # bqueues -l
    slots: str  # bhosts -w
    hosts: str  # lshosts -w
    resources: str  # lsinfo -r -w
    groups: str = ""  # bmgroup -r -w
    gpus: str = ""  # lshosts -gpu -w


def read_inventory(listings: Listings, taken_at: float) -> Inventory:
    """Its settings give the type of each resource."""
    slots = {row[0]: row for row in _rows(listings.slots, 5)}
    hosts = {row[0]: row for row in _rows(listings.hosts, 8)}
    groups = {row[0]: row[1:] for row in _rows(listings.groups, 2)}
    texts = [each for each in re.split(r"(?m)^QUEUE:", listings.queues)[1:] if each.strip()]
    serving = {text.split()[0]: _hosts_of(text, set(slots), groups) for text in texts}
    gpus = _gpus(listings.gpus)
    nodes = (
        _node(row, hosts[name], gpus[name], tuple(q for q in serving if name in serving[q]))
        for name, row in slots.items()
        if name in hosts
    )
    types = {row[0]: row[1] for row in _rows(listings.resources, 2)}
    return Inventory(taken_at, tuple(map(_queue, texts)), group_nodes(nodes), types)


def _rows(table: str, columns: int) -> Iterator[list[str]]:
    return (row for row in map(str.split, table.strip().splitlines()[1:]) if len(row) >= columns)


def _count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _queue(text: str) -> Queue:
    before, mark, maximum = text.partition("MAXIMUM LIMITS:")
    limits = maximum if mark else "" if "DEFAULT LIMITS:" in before else before
    tasks = re.search(r"(?m)^ *(?:TASK|PROC)LIMIT *\n(?: *\d+ )*? *(\d{1,9}) *$", limits)
    return Queue(
        text.split()[0],
        default="default queue" in " ".join(text.partition("PARAMETERS/")[0].split()[-6:]),
        open="Closed:" not in text,
        max_seconds=_run_limit(limits),
        max_cores=int(tasks[1]) if tasks else None,
    )


def _run_limit(limits: str) -> int | None:
    """It may share its two lines with CPULIMIT, which then comes first."""
    found = re.search(r"(?m)^ *(CPULIMIT +)?RUNLIMIT.*\n(.*)", limits)
    minutes = re.findall(r"\b(\d{1,9}(?:\.\d+)?) min", found[2]) if found else []
    return round(float(minutes[-1]) * 60) if minutes else None


def _hosts_of(queue: str, every: set[str], groups: Mapping[str, list[str]]) -> set[str]:
    """From a line such as `HOSTS:  gpus/ node1+2 ~node7`."""

    def named(word: str) -> set[str]:
        name = word.lstrip("~").partition("+")[0].rstrip("/!")
        members = groups.get(name, [name])
        if {"all", "others"} & set(members) or (word.endswith("/") and name not in groups):
            return every  # a group that we cannot see into may hold any host
        return set(members)

    line = re.search(r"(?m)^HOSTS:(.*)", queue)
    words = line[1].split() if line else ["all"]
    chosen = set[str]().union(*(named(word) for word in words if word[0] != "~"))
    left_out = (named(word) for word in words if word[0] == "~")
    return chosen.difference(*(each for each in left_out if each is not every))


def _gpus(table: str) -> dict[str, Counter[str]]:
    """A host is named only on the line of its first GPU."""
    gpus: dict[str, Counter[str]] = defaultdict(Counter)
    host = ""
    for line in table.strip().splitlines()[1:]:
        row = line.split()
        if row and not line[0].isspace():
            host = row.pop(0)
        if len(row) > 1 and row[0].isdecimal():
            gpus[host][row[1]] += 1
    return gpus


def _node(
    slots: list[str], host: list[str], gpus: Mapping[str, int], queues: tuple[str, ...]
) -> ComputeNode:
    name, status, _, most, used = slots[:5]
    _, kind, model, _, processors, memory = host[:6]
    cores = _count(most) or _count(processors)
    return ComputeNode(
        name,
        cores,
        read_megabytes(memory) or 0,
        gpus=dict(gpus),
        features=tuple(re.findall(r"\w+", " ".join(host[8:]))),
        queues=queues,
        attributes={"type": kind, "model": model},
        up=status in _TAKES_JOBS,
        used_cores=_count(used) if status == "ok" else cores,
    )
