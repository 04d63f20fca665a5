"""The server's queues, vnodes and resources, from its listings in JSON."""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from slipway.model.command import CommandError
from slipway.model.inventory import Inventory, Queue
from slipway.schedulers.arguments.options import lenient, whole_number
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.pbs.definitions import SETTING
from slipway.schedulers.pbs.listings import read_listing
from slipway.schedulers.pbs.values import read_size, read_time

Entry = Mapping[str, str]  # by dotted name, as in the text listings: "resources_max.walltime"

# Vnodes of one host can serve a chunk together. Hosts that are built alike share a layout.
LAYOUT = "host_layout"  # an attribute of such vnodes; the setting "host_layout.1" counts its hosts
HOST = "host."  # the setting "host.n1" lists its vnodes, unless it has one, of the same name

SERVER = "server."  # the setting "server.scheduling" is that attribute of the server

_JUDGED = re.compile(
    r"resources_|default_chunk\.|acl_|max_|queued_jobs_|route_destinations|queue_type|started"
    r"|enabled|from_route_only|scheduling|managers|pbs_version|extra_resc|query_other_jobs|server_host"
)
_DOWN = re.compile(r"down|offline|unknown|stale|maintenance|unresolvable|sleep|provisioning")
_NOT_ALIKE = {"host", "vnode", "ncpus", "mem", "ngpus", "vmem"}


def read_entries(text: str, key: str) -> dict[str, Entry]:
    try:
        entries = json.loads(text, strict=False).get(key, {})
        return {name: dict(_flattened(entry)) for name, entry in entries.items()}
    except (ValueError, AttributeError) as error:
        raise CommandError(f"PBS gave a listing that is no valid JSON: {error}") from error


def _flattened(entry: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in entry.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{inner}", str(each)) for inner, each in value.items())
        else:
            yield name, str(value)


def under(entry: Entry, prefix: str) -> dict[str, str]:
    return {name.removeprefix(prefix): v for name, v in entry.items() if name.startswith(prefix)}


def read_queue(name: str, queue: Entry, server: Entry) -> Queue:
    """The server's limits and defaults hold where the queue has none."""
    inherited = (
        "resources_max.",
        "resources_default.",
        "default_chunk.",
        "acl_group_",
        "acl_logic",
    )
    attributes = {k: v for k, v in server.items() if k.startswith(inherited)}
    attributes |= {k: v for k, v in queue.items() if _JUDGED.match(k)}
    most = under(attributes, "resources_max.")
    waiting = re.search(r"Queued:(\d+)", queue.get("state_count", ""))
    needs_both = attributes.get("acl_logic_or") != "True"
    by_group, by_name = (
        needs_both and queue.get(f"acl_{kind}_enable") == "True" for kind in ("group", "user")
    )
    return Queue(
        name,
        default=name == server.get("default_queue"),
        open=queue.get("enabled") == "True" and queue.get("from_route_only") != "True",
        max_seconds=lenient(read_time, most.get("walltime")),
        max_nodes=lenient(whole_number, most.get("nodect")),
        max_cores=lenient(whole_number, most.get("ncpus") or most.get("procct")),
        max_memory_mb=lenient(read_size, most.get("mem")),
        groups=_admitted(queue.get("acl_groups", "")) if by_group else None,
        users=_admitted(queue.get("acl_users", "")) if by_name else None,
        attributes=attributes,
        paused="queue_type" in queue and queue.get("started") != "True",
        default_seconds=lenient(read_time, attributes.get("resources_default.walltime")),
        priority=int(queue.get("Priority", 0)),
        waiting=int(waiting[1]) if waiting else None,
    )


def server_settings(server: Entry) -> dict[str, str]:
    names = list(filter(_JUDGED.match, server))
    return {SERVER: " ".join(names)} | {SERVER + name: server[name] for name in names}


def server_of(inventory: Inventory) -> dict[str, str]:
    """By the list of its attributes, since the other settings grow with the hosts."""
    settings = inventory.settings
    return {name: settings[SERVER + name] for name in settings.get(SERVER, "").split()}


def has_jobs(server: Entry) -> bool:
    return bool(re.search(r"(Queued|Running|Exiting|Begun):[1-9]", server.get("state_count", "")))


def _admitted(acl: str) -> tuple[str, ...] | None:
    entries = [each.strip().partition("@")[0] for each in acl.split(",")]
    if "+" in entries:
        return None
    return tuple(each.removeprefix("+") for each in entries if not each.startswith("-"))


def read_inventory(
    server: Entry,
    queues: Mapping[str, Entry],
    vnodes: Mapping[str, Entry],
    resources: str | None,
    gpu_type_resource: str,
) -> tuple[Inventory, list[ComputeNode]]:
    """`resources` is the answer to qmgr's `list resource`, if it gave one."""
    available = {name: _available(vnode, vnodes) for name, vnode in vnodes.items()}
    layouts, settings = _hosts(available)
    # A queue that has vnodes of its own uses no others.
    tied = {vnode["queue"] for vnode in vnodes.values() if "queue" in vnode}
    routing = tuple(name for name, queue in queues.items() if queue.get("queue_type") == "Route")
    untied = tuple(name for name in queues if name not in tied) if tied else None
    nodes = [
        _node(
            name,
            vnode,
            available[name] | ({LAYOUT: layouts[name]} if name in layouts else {}),
            (vnode["queue"], *routing) if "queue" in vnode else untied,
            gpu_type_resource,
        )
        for name, vnode in vnodes.items()
    ]
    inventory = Inventory(
        time.time(),
        tuple(read_queue(name, queue, server) for name, queue in queues.items()),
        # A host that is split into vnodes also lists an empty one under its own name.
        group_nodes(node for node in nodes if node.cores or node.memory_mb or node.gpus),
        settings | server_settings(server) | ({} if resources is None else _definitions(resources)),
    )
    return inventory, nodes


def _available(vnode: Entry, vnodes: Mapping[str, Entry]) -> dict[str, str]:
    """A value such as @n1 stands for that vnode's."""
    return {
        name: vnodes.get(value[1:], {}).get(f"resources_available.{name}", "")
        if value.startswith("@")
        else value
        for name, value in under(vnode, "resources_available.").items()
    }


def _hosts(available: Mapping[str, Entry]) -> tuple[dict[str, str], dict[str, str]]:
    """The layout of each vnode that shares its host, and the settings that describe the hosts."""
    hosts = defaultdict(list)
    for name, resources in available.items():
        hosts[resources.get("host", name).lower()].append(name)
    numbers: dict[tuple[str, ...], str] = {}
    layouts: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for names in (names for names in hosts.values() if len(names) > 1):
        parts = ({**available[name], "host": "", "vnode": "", "vmem": ""} for name in names)
        built = tuple(sorted(str(sorted(part.items())) for part in parts))
        number = numbers.setdefault(built, str(len(numbers) + 1))
        counts[number] += 1
        layouts |= dict.fromkeys(names, number)
    settings = {HOST + host: ",".join(names) for host, names in hosts.items() if names != [host]}
    return layouts, settings | {f"{LAYOUT}.{number}": str(n) for number, n in counts.items()}


def _node(
    name: str, vnode: Entry, has: Entry, queues: tuple[str, ...] | None, gpu_type_resource: str
) -> ComputeNode:
    used = under(vnode, "resources_assigned.")
    cores, gpus = (lenient(whole_number, has.get(each)) or 0 for each in ("ncpus", "ngpus"))
    state = vnode.get("state", "")
    is_taken = "exclusive" in state or "busy" in state
    return ComputeNode(
        name,
        cores,
        lenient(read_size, has.get("mem")) or 0,
        gpus={has.get(gpu_type_resource, ""): gpus} if gpus else {},
        features=tuple(each for each, value in has.items() if value == "True"),
        queues=queues,
        attributes={each: value for each, value in has.items() if each not in _NOT_ALIKE},
        priority=int(vnode.get("Priority", 0)),
        up=not _DOWN.search(state),
        used_cores=cores if is_taken else lenient(whole_number, used.get("ncpus")) or 0,
        used_memory_mb=lenient(read_size, used.get("mem")) or 0,
        used_gpus=lenient(whole_number, used.get("ngpus")) or 0,
    )


def _definitions(listing: str) -> dict[str, str]:
    resources = read_listing(listing, "Resource ")
    return {SETTING: " ".join(resources)} | {
        SETTING + name: f"{resource.get('type', 'string')} {resource.get('flag', '')}".strip()
        for name, resource in resources.items()
    }
